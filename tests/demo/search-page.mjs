// The parts of the demo's Search view.

export const list = (page) => page.getByRole('list', { name: 'Matches' });
export const matches = (page) => list(page).locator('bdi');
export const status = (page, name) => page.getByRole('status', { name });
