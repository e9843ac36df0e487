// What examples/site-search makes of a site's files.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readSite } from '../../examples/site-search/pages.mjs';
import { passagesOf } from '../../examples/site-search/passages.mjs';
import { folderWith } from './folders.mjs';

const read = (files, excluded) => readSite(folderWith(files), excluded);
const brief = (passages) => passages.map(({ anchor, heading, text }) => [anchor, heading, text]);
const textsOf = (html) => passagesOf(html).map(({ text }) => text);
const long = (word) =>
  `${word} is the subject of this sentence, which is long enough to stand alone.`;

test('navigation and markup are left out', () => {
  const chrome = `
    <a href="#main">Skip to content</a><header>Banner</header><nav>Menu</nav><aside>Advert</aside>
    <div role="navigation">Next page</div><footer>Copyright</footer>`;
  const content = `
    <script>code()</script><style>p {}</style><!-- note --><template>Later</template>
    <p hidden>Secret</p><div data-search-ignore>Cookies</div><button>Copy</button>
    <ul><li><a href="a.html">Contents</a> | <a href="b.html">Index</a></ul>
    <p>F<b>ish</b> &amp; <a href="c.html">chips</a><br>cost&nbsp;&lt;5<svg><title>Icon</title></svg>`;
  for (const html of [chrome + content, `<p>Sidebar</p><main>${content}</main>${chrome}`]) {
    assert.deepEqual(textsOf(html), ['Fish & chips cost <5']);
  }
  assert.deepEqual(textsOf('<article><header>By Ann</header><aside>Note</aside>'), ['By Ann Note']);
  assert.deepEqual(textsOf('<table><tr><th>Key<td><p>Value</p><td>More</table>'), [
    'Key Value More',
  ]);
  assert.deepEqual(textsOf('<meta name="ROBOTS" content="NOINDEX, follow"><p>Draft'), []);
});

test('a passage knows its heading, wherever the id is', () => {
  const passages = passagesOf(`
    <title>Site</title><p id="intro">a</p>
    <h1>Well-known, 50%</h1><p>b</p>
    <h2 id="é #1">Own <code>id</code><a href="#x">¶</a></h2><p>c</p>
    <section id="outer"><h2>Section</h2><p>d</p>
      <dl><dt id="f">f(x)</dt><dd>e</dd></dl><p>f</p></section>
    <h2><a name="old"></a>Named</h2>g`);
  assert.deepEqual(brief(passages), [
    ['', '', 'a'],
    ['#:~:text=Well%2Dknown%2C%2050%25', 'Well-known, 50%', 'b'],
    ['#%C3%A9%20%231', 'Own id', 'c'],
    ['#outer', 'Section', 'd'],
    ['#f', 'f(x)', 'e'],
    ['#outer', 'Section', 'f'],
    ['#old', 'Named', 'g'],
  ]);
  assert.equal(passages[0].title, 'Well-known, 50%');
  assert.equal(passagesOf('<title>Site</title>a')[0].title, 'Site');
});

test("an accordion's question and a post's header are headings, and the site's banner is not", () => {
  const passages = passagesOf(`
    <header><h1>Site</h1>Motto</header><div><header><h2>Menu</h2><nav></nav>Since 1999</header></div>
    <div><header><h1 id="post">Post</h1></header><p>a</p></div>
    <h2 id="refund"><button>Refunds?</button></h2><p>b</p>`);
  assert.deepEqual(brief(passages), [
    ['#post', 'Post', 'a'],
    ['#refund', 'Refunds?', 'b'],
  ]);
  assert.deepEqual(read({ 'draft.md': '---\ndraft: true\n---\nSecret' }), []);
});

test('short paragraphs are joined, and long ones are cut without loss', () => {
  assert.deepEqual(textsOf(`<p>${long('A')}<p>Warning<p>${long('B')}<p>The end.`), [
    long('A'),
    `Warning ${long('B')} The end.`,
  ]);
  for (const [unit, space] of [
    [long('A'), ' '],
    ['word', ' '],
    ['𠮷野家', ''],
  ]) {
    const text = Array(500).fill(unit).join(space);
    const pieces = textsOf(text);
    assert.equal(pieces.join(space), text);
    assert.ok(pieces.every((piece) => piece.endsWith(unit) && [...piece].length <= 660));
  }
});

test('Markdown loses its front matter and gets the anchors of GitHub, and text stays text', () => {
  const body =
    'Some *stress* and [a link](x.md).\n\n## Use `it`!\n\nOne\n\n## Use it\n\n```\n# <b>\n```';
  const passages = read({
    'a.md': `---\ntitle: "Fish: a guide"\ntags: [x]\n---\n${body}`,
    'b.md': '+++\ndate = 2020\n+++\nToml',
    'c.md': '---\n---\nEmpty\n\n---\n\nrule',
    'd.txt': '# <b>&amp;</b>',
  });
  assert.deepEqual(brief(passages), [
    ['', '', 'Some stress and a link.'],
    ['#use-it', 'Use it!', 'One'],
    ['#use-it-1', 'Use it', '# <b>'],
    ['', '', 'Toml'],
    ['', '', 'Empty rule'],
    ['', '', '# <b>&amp;</b>'],
  ]);
  assert.equal(passages[0].title, 'Fish: a guide');
});

test('a file gives the same passages however it was saved, or is named', () => {
  const text = `${long('“Café”')}\n\n${long('Tea')}\n`;
  const sources = {
    'a.html': `<p>${text.replace('\n\n', '\n<p>')}`,
    'a.md': `---\ntitle: T\n---\n${text}`,
    'a.txt': text,
  };
  for (const [name, source] of Object.entries(sources)) {
    const windows = `\ufeff${source.replaceAll('\n', '\r\n')}`;
    const utf16 = () => Buffer.from(windows, 'utf16le');
    for (const saved of [source, windows, utf16(), utf16().swap16()]) {
      const texts = read({ [name]: saved }).map(({ text }) => text);
      assert.deepEqual(texts, [long('“Café”'), long('Tea')], name);
    }
    for (const saved of [Buffer.from('caf\xe9', 'latin1'), Buffer.from('cafe', 'utf16le')]) {
      assert.throws(() => read({ [name]: saved }), /cannot index a\.\w+: .*save it as UTF-8/);
    }
  }
  const declared = '<meta charset="iso-8859-1">';
  const legacy = Buffer.from(`${declared}\x93Caf\xe9\x94`, 'latin1');
  assert.equal(read({ 'a.html': legacy })[0].text, '“Café”');
  assert.equal(read({ 'a.txt': `${declared} é` })[0].text, `${declared} é`);
  assert.throws(() => read({ 'a.md': '---\ntitle: [\n---\nText' }), /cannot index a\.md/);
});

test('only pages are read', () => {
  const pages = ['a [1]/50% #?.HTM', 'b.html', 'c.markdown'];
  const others = ['b.md', '.git/a.md', 'node_modules/a.md', '_sources/a.txt', 'robots.txt', 'a.js'];
  const files = [...pages, ...others, 'drafts/a.md', 'x/old.txt'].map((file) => [file, 'Text']);
  const found = read(Object.fromEntries(files), ['drafts', '**/old.*']).map(({ file }) => file);
  assert.deepEqual(found, pages);
});
