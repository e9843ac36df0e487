// The forms in which the build hands a wasm file to an entry.

declare module 'base64:*' {
  const text: string;
  export default text;
}

declare module 'packed:*' {
  const packed: import('./compile.js').Packed;
  export default packed;
}

declare module 'compiled:*' {
  const module: WebAssembly.Module;
  export default module;
}
