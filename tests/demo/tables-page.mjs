// The parts of the demo's Tables view.
import { readFileSync } from 'node:fs';
import { drop } from './page.mjs';

export const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url));

export const fileName = (page) =>
  page.getByRole('region', { name: 'File', exact: true }).getByRole('heading');
export const values = (page) => page.getByRole('table', { name: 'Rows' }).locator('.value');

export async function open(page, name, bytes) {
  await drop(page, { [name]: bytes });
  await fileName(page).getByText(name).waitFor();
}

/** A `visit` that goes to Tables, and waits for the sample's rows. */
export const tablesVisitor = (visit) => async (t, options) => {
  const page = await visit(t, '#tables', options);
  await values(page).first().waitFor();
  return page;
};
