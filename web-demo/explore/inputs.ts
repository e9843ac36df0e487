// The tensors to gather from, each beside the JavaScript that makes it.
import type { Descriptor, Tensor } from 'wasm-gather';
import { formatList } from '../common/format.js';
import { sizeOf } from '../common/shape.js';
import { drawPicture } from './picture.js';
import type { Contents } from './scenario.js';

/** Values count up from here, so that none is mistaken for an index, or for a zero filled in. */
export const FIRST_VALUE = 10;

function counting<A extends Float32Array | Int8Array>(array: A): A {
  for (let i = 0; i < array.length; i++) array[i] = FIRST_VALUE + i;
  return array;
}

/** Kept between keystrokes, since a real table's worth takes a tenth of a second to fill. */
let floats = new Float32Array();

const TYPES = {
  float32: { dtype: 'float32' },
  int8: { dtype: 'int8', quant: { scale: 0.5 } },
  picture: { dtype: 'uint32' },
} as const;

export const describeInput = (contents: Contents, shape: number[]): Descriptor => ({
  ...TYPES[contents],
  shape,
});

export function makeInput(contents: Contents, shape: number[]): Tensor {
  const length = sizeOf(shape);
  switch (contents) {
    case 'float32':
      if (floats.length < length) floats = counting(new Float32Array(length));
      return { ...TYPES.float32, shape, data: floats.subarray(0, length) };
    case 'int8':
      return { ...TYPES.int8, shape, data: counting(new Int8Array(length)) };
    case 'picture':
      return { ...TYPES.picture, shape, data: drawPicture(shape[1], shape[0]) };
  }
}

/** The lines of an object literal. */
export function inputSource(contents: Contents, shape: number[]): string[] {
  const data = (array: string) =>
    `data: new ${array}(${sizeOf(shape)}).map((_, i) => ${FIRST_VALUE} + i),`;
  const fields = {
    float32: [data('Float32Array')],
    int8: [data('Int8Array'), 'quant: { scale: 0.5 },'],
    picture: [
      '// Numbers stand in for the pixels here. To use those of a canvas:',
      `// new Uint32Array(context.getImageData(0, 0, ${shape[1]}, ${shape[0]}).data.buffer)`,
      data('Uint32Array'),
    ],
  };
  return [`shape: ${formatList(shape)},`, ...fields[contents]];
}
