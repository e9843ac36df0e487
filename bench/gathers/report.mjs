// The results as Markdown, with a table for each question. Times are the first host's, and each ratio
// is given for every host.
import { joined, ratio, table, time } from '../lib/markdown.mjs';

/**
 * @typedef {Record<string, number>} Times microseconds a call, by contender
 * @typedef {{ group: string, name: string, summary: string, times: Times }} Outcome
 * @typedef {object} Host
 * @property {string} name
 * @property {Outcome[]} outcomes
 * @property {{ own: number, core: number, onnxruntime: number }} [startUp] in milliseconds
 */

const RUNTIMES = {
  onnxruntime: 'onnxruntime-web',
  litert: 'LiteRT.js',
  tfjs: 'tfjs',
  jaxJs: 'jax-js',
};

/** @param {Times} times */
const bestRuntime = (times) => Math.min(...Object.keys(RUNTIMES).map((name) => times[name]));

const TITLES = {
  ...RUNTIMES,
  onnxruntimeReusing: 'preallocated',
  best: 'best runtime',
  call: 'call',
  plainCall: 'plain table',
  allocatingLoop: 'allocating loop',
  plan: 'plan',
  shapedPlan: 'plan, `{ shape, data }`',
  callWithOut: 'call with `out`',
  loop: 'loop',
  limit: 'limit',
  streamed: 'streamed limit',
  scalar: 'no SIMD',
};

/** @typedef {keyof typeof TITLES} Contender */
/** @typedef {[over: Contender, under: Contender]} Ratio */

/**
 * Each contender of ours, beside one that does the same work.
 * @type {Ratio[]}
 */
const LIKE_FOR_LIKE = [
  ['best', 'call'],
  ['allocatingLoop', 'call'],
  ['allocatingLoop', 'plainCall'],
  ['loop', 'plan'],
  ['loop', 'callWithOut'],
  ['onnxruntimeReusing', 'plan'],
];

/** @type {Record<string, { groups: string[], times: Contender[], ratios: Ratio[] }>} */
const QUESTIONS = {
  runtimes: {
    groups: ['headline'],
    times: ['call', 'onnxruntime', 'litert', 'tfjs', 'jaxJs', 'onnxruntimeReusing'],
    ratios: [
      ['best', 'call'],
      ['best', 'plan'],
      ['onnxruntimeReusing', 'plan'],
    ],
  },
  allocating: {
    groups: ['headline', 'further'],
    times: ['call', 'plainCall', 'allocatingLoop'],
    ratios: [
      ['allocatingLoop', 'call'],
      ['allocatingLoop', 'plainCall'],
    ],
  },
  reusing: {
    groups: ['headline', 'further'],
    times: ['plan', 'shapedPlan', 'callWithOut', 'loop', 'limit', 'streamed'],
    ratios: [
      ['loop', 'plan'],
      ['scalar', 'plan'],
    ],
  },
  decoding: {
    groups: ['decoding'],
    times: ['plan', 'loop'],
    ratios: [
      ['loop', 'plan'],
      ['scalar', 'plan'],
      ['allocatingLoop', 'call'],
    ],
  },
  bags: {
    groups: ['bags'],
    times: ['plan', 'loop'],
    ratios: [['loop', 'plan']],
  },
};

/** @type {(times: Times, of: Ratio) => number} NaN if one of the two did not run */
export function quotient(times, [over, under]) {
  /** @type {Times} */
  const all = { ...times, best: bestRuntime(times) };
  return all[over] / all[under];
}

/** @param {number[]} values */
const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** @param {Ratio} of */
const titleOf = ([over, under]) => `${TITLES[over]} ÷ ${TITLES[under]}`;

/** @type {(hosts: Host[], row: number, of: Ratio) => number[]} */
const onEachHost = (hosts, row, of) =>
  hosts.map(({ outcomes }) => quotient(outcomes[row].times, of));

/** @type {(hosts: Host[], question: (typeof QUESTIONS)[string]) => Record<string, string>[]} */
const answer = (hosts, question) =>
  hosts[0].outcomes.flatMap(({ group, name, times }, row) => {
    if (!question.groups.includes(group)) return [];
    return Object.fromEntries([
      ['workload', name],
      ...question.times.map((each) => [TITLES[each], time(times[each])]),
      ...question.ratios.map((of) => [titleOf(of), joined(onEachHost(hosts, row, of))]),
    ]);
  });

/** @param {Host[]} hosts */
function summary(hosts) {
  /** @type {[string, string, Ratio][]} */
  const comparisons = [
    ['the call', 'the best of four ML runtimes, which allocate too', ['best', 'call']],
    ['the call', 'a JavaScript loop that allocates too', ['allocatingLoop', 'call']],
    ['`plan.run`', 'the best runtime, which allocates where a plan does not', ['best', 'plan']],
    ['`plan.run`', 'onnxruntime-web with a preallocated output', ['onnxruntimeReusing', 'plan']],
    ['`plan.run`', 'a JavaScript loop that reuses its result too', ['loop', 'plan']],
  ];
  return comparisons.map(([ours, theirs, of]) => {
    const means = hosts.map(({ name, outcomes }) => {
      const headline = outcomes.filter(({ group }) => group === 'headline');
      return [name, ratio(geometricMean(headline.map(({ times }) => quotient(times, of))))];
    });
    return { 'speed of': ours, 'over that of': theirs, ...Object.fromEntries(means) };
  });
}

/** @param {Host[]} hosts */
const losses = (hosts) =>
  LIKE_FOR_LIKE.flatMap((of) => {
    const lost = hosts[0].outcomes.flatMap(({ name }, row) => {
      const slower = onEachHost(hosts, row, of).map((each) => 1 / each);
      return slower.some((each) => each >= 1.005) ? `${name} ${joined(slower)}` : [];
    });
    return lost.length > 0
      ? { time: titleOf([of[1], of[0]]), 'is over 1 on': lost.join('; ') }
      : [];
  });

/**
 * The two tables in which docs/performance.md condenses the others.
 * @param {Host[]} hosts
 */
export function condensedSections(hosts) {
  const gathers = answer(hosts, {
    groups: ['headline'],
    times: ['call', 'plan'],
    ratios: [
      ['best', 'call'],
      ['allocatingLoop', 'call'],
      ['allocatingLoop', 'plainCall'],
      ['loop', 'plan'],
    ],
  });
  const quantised = answer(hosts, {
    groups: ['decoding', 'bags'],
    times: ['plan'],
    ratios: [['loop', 'plan']],
  });
  const summaries = Object.fromEntries(hosts[0].outcomes.map((each) => [each.name, each.summary]));
  const described = gathers.map(({ workload, ...figures }) => ({
    workload,
    'table and ids': summaries[workload],
    ...figures,
  }));
  return { gathers: table(described), quantised: table(quantised) };
}

/**
 * All the figures, by the name of their section.
 * @param {Host[]} hosts
 * @param {string} processor
 */
export function sections(hosts, processor) {
  const [{ name, outcomes, startUp }] = hosts;
  const inGroups = (/** @type {string[]} */ ...groups) =>
    outcomes.filter(({ group }) => groups.includes(group));
  const tables = {
    summary: inGroups('headline').length > 0 ? summary(hosts) : [],
    workloads: inGroups('headline', 'further').map((each) => ({
      workload: each.name,
      'table and ids': each.summary,
    })),
    ...Object.fromEntries(
      Object.entries(QUESTIONS).map(([title, question]) => [title, answer(hosts, question)]),
    ),
    losses: losses(hosts),
  };
  const names = hosts.map((host) => host.name).join(' / ');
  return {
    machine: `Measured on ${processor}. Times are microseconds a call in ${name}. Ratios are for ${names}.`,
    ...Object.fromEntries(
      Object.entries(tables).flatMap(([title, rows]) =>
        rows.length > 0 ? [[title, table(rows)]] : [],
      ),
    ),
    ...(startUp && {
      'start-up': `From import to first result takes ${startUp.own.toFixed(0)} ms, ${startUp.core.toFixed(0)} ms with the core, and ${startUp.onnxruntime.toFixed(0)} ms with onnxruntime-web.`,
    }),
  };
}
