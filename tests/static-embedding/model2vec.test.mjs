// Static embeddings against Python's model2vec, and against the rules of sentence-transformers.
import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { test } from 'node:test';
import { init } from 'wasm-gather';
import { loadStaticEmbedding, openStaticEmbedding } from 'wasm-gather/static-embedding';
import { unpacking } from '../../examples/site-search/packed-tokenizer.mjs';
import { shrinkModel } from '../../examples/site-search/shrink-model.mjs';
import { madeByPython } from './python.mjs';

const { texts, cases, folderOf } = madeByPython('make-models.py');
const wg = await init();

for (const [name, expected] of Object.entries(cases)) {
  test(`the ids and vectors are Python's: ${name}`, async () => {
    const model = await loadStaticEmbedding(wg, folderOf(name));
    // Python rounds the vectors of a float16 model to float16. sentence-transformers has no
    // limit, and a float32 sum of thousands of rows drifts.
    const tolerance = name === 'float16' ? 2e-3 : name.startsWith('sentence-') ? 1e-4 : 1e-5;
    const { ids, offsets } = model.tokenize(texts);
    const { dtype, shape, data } = model.encode(texts);
    assert.deepEqual([dtype, shape], ['float32', [texts.length, expected.vectors[0].length]]);
    texts.forEach((text, i) => {
      const label = JSON.stringify(text.slice(0, 100));
      assert.deepEqual([...ids.subarray(offsets[i], offsets[i + 1])], expected.ids[i], label);
      expected.vectors[i].forEach((value, j) => {
        const got = data[i * model.dim + j];
        assert.ok(Math.abs(got - value) <= tolerance, `${label}: ${got} is not ${value}`);
      });
    });
    model.dispose();

    const opened = await openStaticEmbedding(wg, folderOf(name));
    assert.deepEqual(opened.tokenize(texts), { ids, offsets });
    assert.deepEqual(await opened.encode(texts), { dtype, shape, data });
    await opened.close();
  });
}

test('ids stay right after more distinct words than the cache holds', async () => {
  const name = "BERT's tokenizer";
  const model = await loadStaticEmbedding(wg, folderOf(name));
  for (let batch = 0; batch < 4; batch++) {
    model.tokenize(Array.from({ length: 40_000 }, (_, i) => (batch * 1e5 + i).toString(36)));
    assert.deepEqual([...model.tokenize(texts).ids], cases[name].ids.flat());
  }
});

test("the model that examples/site-search publishes points the way of Python's", async () => {
  const tokenizers = ['Unigram', 'byte-level BPE', 'an added word', 'an added phrase'];
  const tables = ['mapping and weights', 'float16 weights', 'both tables', "a module's folder"];
  for (const name of [...tokenizers, ...tables]) {
    const { files } = await shrinkModel(wg, folderOf(name), 256);
    const fetch = unpacking(async (url) => new Response(files[basename(url)]));
    const model = await loadStaticEmbedding(wg, 'memory://model/', { fetch });
    cases[name].vectors.forEach((vector, i) => {
      const table = { shape: [1, model.dim], data: Float32Array.from(vector) };
      const [cosine] = wg.nearest(table, model.encode(texts[i])).scores.data;
      assert.ok(cosine > 0.999 || !vector.some(Boolean), `${name}, text ${i}: ${cosine}`);
    });
  }
});
