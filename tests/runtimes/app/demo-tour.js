/**
 * Uses each view of the demo once, and tells what it showed. It is sent to the page as text, so that
 * one tour serves every browser's driver, and so may use nothing from outside itself.
 */
export async function tour() {
  const shown = (selector) => [...document.querySelectorAll(`.view:not([hidden]) ${selector}`)];
  const texts = (selector) => shown(selector).map((element) => element.textContent);

  async function find(selector, pattern = /./) {
    for (const deadline = Date.now() + 60_000; Date.now() < deadline; ) {
      const found = shown(selector).find((element) => pattern.test(element.textContent));
      if (found) return found;
      if (shown('.problem').length > 0) break;
      await new Promise((resolve) => setTimeout(resolve, 30));
    }
    throw new Error(`no ${selector} has ${pattern}: ${texts('.problem')}`);
  }

  const press = async (pattern) => (await find('button', pattern)).click();

  async function type(label, value) {
    const { control } = await find('label', label);
    control.value = value;
    control.dispatchEvent(new Event('input', { bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
  }

  const seen = {};
  await find('td');
  await type(/^indices/, '[4]');
  seen.gathered = texts('[aria-label=result] td');
  await press(/stablehloGather/);
  await press(/Patches of a picture/);
  await find('figcaption', /uint32 \[3, 12, 12\]/);

  location.hash = 'tables';
  await type(/^Rows to look up/, '900');
  await find('th', /\b900$/);
  seen.row = texts('.value');
  await type(/^Nearest to row/, '1893');
  await press(/^Find$/);
  seen.neighbour = (await find('.hits bdi')).textContent;
  await press(/^Quantise/);
  await find('dt', /Size after/);
  seen.sizes = texts('dd').slice(0, 2);

  location.hash = 'search';
  await type(/^Search for/, 'puppy travel by plane');
  seen.unknown = (await find('mark')).textContent;
  (await find('label', /^int8/)).click();
  await find('p', /that float32 does/);
  [seen.match] = texts('.hits bdi');
  const lines = (await find('label', /^Your lines/)).control;
  lines.focus();
  lines.dispatchEvent(
    new InputEvent('beforeinput', { data: 'a horse\n'.repeat(2000), cancelable: true }),
  );
  await find('p', /earlier one: 1,999 lines/);
  await press(/^A whole dictionary/);
  await type(/^Search for/, 'music for a wedding');
  seen.defined = (await find('.hits bdi', /hymn/)).textContent;
  await find('[role=status]', /^The query read \d+ kB of 26/);

  location.hash = 'speed';
  await press(/^Run/);
  await find('[role=status]', /^Measuring [3-9]/);
  await press(/^Stop/);
  await find('[role=status]', /^Stopped/);
  seen.times = texts('.time').slice(0, 8);
  return seen;
}
