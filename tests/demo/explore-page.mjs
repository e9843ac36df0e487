// The parts of the demo's Explore view.
import { hasTexts } from './page.mjs';

export const cells = (page, name, state = '') =>
  page.getByRole('figure', { name, exact: true }).locator(`td${state}`);
export const shows = (locator, values) => hasTexts(locator, values.map(String));
export const caption = (page) => page.getByRole('region', { name: 'Tensors' }).getByRole('status');
