// The scenario and the browser's history. Back undoes a chosen example, or a run of typing.
import { useEffect, useMemo, useState } from 'preact/hooks';
import { fromQuery, type Reading, toQuery } from './link.js';
import type { Scenario } from './scenario.js';

/** Browsers limit how often a page may rewrite its URL, and a held key would pass that. */
const REWRITE_DELAY_MS = 150;

const hashOf = (scenario: Scenario): string => `#explore?${toQuery(scenario)}`;

/** Nothing if the URL names another view, and '' if it names Explore with no arguments. */
function queryInUrl(): string | undefined {
  const match = /^(?:#?|#explore(?:\?(.*))?)$/i.exec(location.hash);
  return match ? (match[1] ?? '') : undefined;
}

function track(first: Reading, show: (reading: Reading) => void) {
  let current = first.scenario;
  /** Whether the present entry of the history was made by typing, and so may be overwritten. */
  let typing = false;
  let timer: number | undefined;

  function rewrite() {
    clearTimeout(timer);
    timer = undefined;
    if (queryInUrl() !== undefined) history.replaceState(null, '', hashOf(current));
  }

  function flush() {
    if (timer !== undefined) rewrite();
  }

  function take(reading: Reading) {
    current = reading.scenario;
    show(reading);
  }

  function choose(scenario: Scenario) {
    flush();
    const namedOtherView = queryInUrl() === undefined;
    if (hashOf(scenario) !== location.hash) history.pushState(null, '', hashOf(scenario));
    // `pushState` tells nobody, and the page would go on saying that there is no such view.
    if (namedOtherView) dispatchEvent(new HashChangeEvent('hashchange'));
    typing = false;
    take({ scenario, complaints: [] });
  }

  function edit(scenario: Scenario) {
    if (typing) {
      take({ scenario, complaints: [] });
      timer ??= setTimeout(rewrite, REWRITE_DELAY_MS);
    } else {
      choose(scenario);
      typing = true;
    }
  }

  /** A link to the bare view keeps the scenario, and has it written out. */
  function follow() {
    const query = queryInUrl();
    typing = false;
    if (query) take(fromQuery(query));
    else rewrite();
  }

  return { choose, edit, flush, follow };
}

export interface ScenarioHistory extends Reading {
  choose(scenario: Scenario): void;
  edit(scenario: Scenario): void;
}

export function useScenario(): ScenarioHistory {
  const [first] = useState(() => fromQuery(queryInUrl() ?? ''));
  const [reading, setReading] = useState(first);
  const { choose, edit, flush, follow } = useMemo(() => track(first, setReading), [first]);
  useEffect(() => {
    if (!queryInUrl()) follow();
    addEventListener('hashchange', follow);
    // A field loses the focus before a click can lead anywhere.
    addEventListener('focusout', flush);
    return () => {
      removeEventListener('hashchange', follow);
      removeEventListener('focusout', flush);
    };
  }, [flush, follow]);
  return { ...reading, choose, edit };
}
