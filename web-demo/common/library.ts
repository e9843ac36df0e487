import { init, type WasmGather } from 'wasm-gather';

let instance: Promise<WasmGather> | undefined;

/** The one instance of this thread, which is made when it is first needed. */
export function library(): Promise<WasmGather> {
  instance ??= init();
  return instance;
}
