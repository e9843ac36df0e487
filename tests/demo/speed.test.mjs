// The demo's Speed view. No test depends on how fast it is.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { hasText, isInSight, PHONE, press, scrollsSideways, startDemo } from './page.mjs';

const { visit, stop } = await startDemo();
after(stop);

/** The two sides of a contest, and its verdict as the library's speed over the loop's. */
async function readContest(contest) {
  const lanes = await contest.locator('.lane').allTextContents();
  const [[library, unit], [loop, loopUnit]] = ['wasm-gather', 'JS loop'].map((side, i) =>
    new RegExp(`^${side}([\\d.]+) (\\S+)$`).exec(lanes[i]).slice(1),
  );
  assert.equal(unit, loopUnit);
  const [, verdict] = /^wasm-gather is (.*)/.exec(await contest.locator('.verdict').textContent());
  const factor = verdict === 'about level' ? 1 : Number.parseFloat(verdict);
  return { library, loop, ratio: verdict.endsWith('slow') ? 1 / factor : factor };
}

const overlaps = (lane) =>
  [...lane.children].some(
    (part) => part.scrollWidth > part.clientWidth + 1 || part.offsetHeight > lane.offsetHeight,
  );

test('every workload is described and measured, and its verdicts follow from its times', async (t) => {
  const page = await visit(t, '#speed', PHONE);
  await page.evaluate(() => document.documentElement.style.setProperty('font-size', '135%'));
  await hasText(page.getByRole('status'), 'Nothing is measured yet.');
  assert.equal((await page.locator('.time').allTextContents()).join(''), '');
  await press(page, 'Run the benchmark');
  await page.getByText('geometric mean').waitFor({ timeout: 120_000 });
  await hasText(page.getByRole('status'), /an ordinary call was .* a plan .* search /);

  const races = await page.getByRole('list', { name: 'Workloads' }).getByRole('listitem').all();
  for (const race of races) await hasText(race.locator('p').first(), /\w+ \w+.*\.$/);
  const contests = await page.locator('.lanes').all();
  assert.ok(contests.length > races.length);
  for (const contest of contests) {
    const { library, loop, ratio } = await readContest(contest);
    assert.ok(
      Math.abs(Math.log((ratio * library) / loop)) < 0.11,
      `${ratio} for ${loop} / ${library}`,
    );
    assert.equal(await contest.locator('.lane').first().evaluate(overlaps), false);
  }
  assert.equal(await scrollsSideways(page), false);
  await races.at(-1).scrollIntoViewIfNeeded();
  assert.ok(await isInSight(page.getByRole('status')));
  assert.ok(await isInSight(page.getByRole('button', { name: 'Stop' })));
});

test('a double click on Run starts one Worker, and one on Stop ends it', async (t) => {
  const page = await visit(t, '#speed');
  const workers = [];
  page.on('worker', (worker) => workers.push(worker));
  await page.getByRole('button', { name: 'Run the benchmark' }).dblclick();
  await hasText(page.getByRole('status'), /^Measuring [2-9]/);
  const stop = page.getByRole('button', { name: 'Stop' });
  await Promise.all([workers[0].waitForEvent('close'), stop.dblclick()]);
  await hasText(page.getByRole('status'), /^Stopped after [1-9] of \d+\.$/);
  assert.equal(workers.length, 1);
});

test('a Worker that cannot be loaded is reported', async (t) => {
  const page = await visit(t, '#speed', { expected: /404/ });
  await page.context().route('**/speed/worker.js', (route) => route.fulfill({ status: 404 }));
  await press(page, 'Run the benchmark');
  await hasText(page.getByRole('alert'), /speed\/worker\.js failed/);
});
