import { type PreTrainedModel, Tensor } from '@huggingface/transformers';
import { init } from 'wasm-gather';

/** Makes a split model take its rows from the table at `url`. Close the result when done. */
export async function attachTable(model: PreTrainedModel, url: string) {
  const file = await (await init()).open(url);
  const forward = model.forward.bind(model);
  model.forward = async (inputs) => {
    const { data, shape } = await file.embeddingLookup(undefined, inputs.input_ids);
    return forward({ ...inputs, inputs_embeds: new Tensor('float32', data, shape) });
  };
  return file;
}
