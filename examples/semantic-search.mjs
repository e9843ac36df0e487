import { init } from 'wasm-gather';
import { loadStaticEmbedding } from 'wasm-gather/static-embedding';

const wg = await init();
const model = await loadStaticEmbedding(wg, { hub: 'minishlab/potion-base-8M' });
const texts = ['The dog chased a ball.', 'Our flight leaves at noon.', 'Heavy rain is expected.'];
const vectors = model.encode(texts);

const { ids } = wg.nearest(vectors, model.encode('Will there be a storm?'), { k: 1 });
console.log(texts[ids.data[0]]); // Heavy rain is expected.
