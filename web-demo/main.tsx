// The part of the page below its masthead: the tabs, and the view that the URL names.
import { type ComponentChildren, render } from 'preact';
import { useCallback, useEffect, useRef, useState } from 'preact/hooks';
import { EMPTY_FOLDER, hasTableExtension, useDroppedFiles } from './common/drop.js';
import { Notice } from './common/widgets.js';
import { ExploreView } from './explore/view.js';
import { SearchView } from './search/view.js';
import { mayBeIndex } from './search/watched-index.js';
import { SpeedView } from './speed/view.js';
import { TablesView } from './tables/view.js';

const VIEWS = {
  explore: {
    tab: 'Explore',
    heading: 'See what a gather does',
    lead: 'A gather picks parts of a tensor by index. Change anything: the link keeps your place.',
    docs: 'api',
  },
  tables: {
    tab: 'Tables',
    heading: 'Look inside a model’s tables',
    lead: 'Only the header and the rows you ask for are read. Your files stay on this device.',
    docs: 'files',
  },
  search: {
    tab: 'Search',
    heading: 'Search by meaning',
    lead: 'Each line becomes a vector, and the nearest ones win. Your text stays on this device.',
    docs: 'indexes',
  },
  speed: {
    tab: 'Speed',
    heading: 'Time it on this machine',
    lead: 'wasm-gather races a JavaScript loop that was written for each job.',
    docs: 'performance',
  },
};

type ViewName = keyof typeof VIEWS;

const isView = (name: string): name is ViewName => Object.hasOwn(VIEWS, name);
const nameInUrl = (): string => location.hash.slice(1).split('?')[0].toLowerCase() || 'explore';

function useNameInUrl(): string {
  const [name, setName] = useState(nameInUrl);
  useEffect(() => {
    const follow = () => setName(nameInUrl());
    addEventListener('hashchange', follow);
    follow();
    return () => removeEventListener('hashchange', follow);
  }, []);
  return name;
}

interface ViewProps {
  name: ViewName;
  current: ViewName;
  children: ComponentChildren;
}

/** Starts when first shown, and keeps its state while hidden. */
function View({ name, current, children }: ViewProps) {
  const started = useRef(false);
  started.current ||= name === current;
  if (!started.current) return null;
  return (
    <div class="view" hidden={name !== current}>
      <div class="intro">
        <h2>{VIEWS[name].heading}</h2>
        <p>
          {VIEWS[name].lead}{' '}
          <a href={`manual/docs/${VIEWS[name].docs}.html`} target="_blank" rel="noopener">
            Read more
          </a>
        </p>
      </div>
      {children}
    </div>
  );
}

type Taker = 'tables' | 'texts' | 'index';

/** Search takes an index and any text, whatever its type is said to be. Tables takes the rest. */
async function takerOf(files: File[]): Promise<Taker> {
  if (nameInUrl() !== 'search') return 'tables';
  if (files.length === 1 && (await mayBeIndex(files[0]))) return 'index';
  const isTable = (file: File) => hasTableExtension(file) || file.type === EMPTY_FOLDER;
  return files.every(isTable) ? 'tables' : 'texts';
}

function App() {
  const asked = useNameInUrl();
  const view = isView(asked) ? asked : 'explore';
  useEffect(() => {
    document.title = `${VIEWS[view].tab} · wasm-gather`;
  }, [view]);

  const [dropped, setDropped] = useState<Partial<Record<Taker, File[]>>>({});
  const takeFiles = useCallback(async (files: File[]) => {
    const taker = await takerOf(files);
    if (taker === 'tables') location.hash = taker;
    setDropped({ [taker]: files });
  }, []);
  const dragging = useDroppedFiles(takeFiles);

  return (
    <>
      <nav class="tabs" aria-label="Views">
        {Object.entries(VIEWS).map(([name, { tab }]) => (
          <a key={name} href={`#${name}`} aria-current={name === view ? 'page' : undefined}>
            {tab}
          </a>
        ))}
      </nav>
      <main class={dragging ? 'stack dragging' : 'stack'}>
        {asked !== view && <Notice>There is no view called “{asked}”, so this is Explore.</Notice>}
        <View name="explore" current={view}>
          <ExploreView />
        </View>
        <View name="tables" current={view}>
          <TablesView dropped={dropped.tables} />
        </View>
        <View name="search" current={view}>
          <SearchView droppedTexts={dropped.texts} droppedIndex={dropped.index} />
        </View>
        <View name="speed" current={view}>
          <SpeedView />
        </View>
      </main>
    </>
  );
}

const demo = document.getElementById('demo') as HTMLElement;
demo.replaceChildren();
render(<App />, demo);
