// Cuts a page into passages: the pieces of its text that a search can find.
import { load } from 'cheerio';

/**
 * @typedef {object} Passage
 * @property {string} title the page's
 * @property {string} heading the nearest one above the text, if any
 * @property {string} anchor the URL fragment that leads to the heading, if any
 * @property {string} text
 */

const HEADING = ':is(h1, h2, h3, h4, h5, h6)';
/** A button in a heading is an accordion's question. A header deep in the page may be a post's. */
const NOT_CONTENT = `
  script, style, template, noscript, iframe, svg, select, textarea, dialog, annotation,
  button:not(${HEADING} *),
  nav, search, [role=navigation], [role=search], [role=banner], [role=contentinfo],
  :is(body > header, header:has(nav), header:not(:has(${HEADING})), footer, aside):not(:is(main, [role=main], article, section) *),
  [hidden]:not([hidden=until-found]), [aria-hidden=true], [data-search-ignore]`;
/** Any other element lies within a line. A table's row counts as one paragraph. */
const BLOCK =
  /^(address|article|aside|blockquote|caption|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|header|hr|li|main|[ou]l|p|pre|section|summary|table|tr)$/;
const WORD = /[\p{L}\p{N}]/u;

/** A few words say too little to be found by meaning, and many say too much. */
const [MIN_LENGTH, MAX_LENGTH] = [60, 600];
const MAX_HEADING_LENGTH = 100;

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, ' ').trim();

/**
 * Ends each piece after a sentence if it can, or else after a word.
 * @param {string} text
 * @param {number} max
 */
function cut(text, max) {
  const long = `.{${max >> 1},${max}}`;
  const piece = new RegExp(`.{1,${max}}$|${long}(?<=[.?!] |。)|${long}(?= )|.{${max}}`, 'gu');
  return Array.from(text.match(piece) ?? [], tidy);
}

/** @param {string} text */
const asHeading = (text) => cut(tidy(text), MAX_HEADING_LENGTH)[0] ?? '';

/**
 * A text fragment leads to a heading that has no id.
 * @param {string | undefined} id
 * @param {string} heading
 */
const anchorOf = (id, heading) =>
  id
    ? `#${encodeURIComponent(id)}`
    : `#:~:text=${encodeURIComponent(heading).replaceAll('-', '%2D')}`;

/**
 * Joins a short paragraph to the next one, or to the one before if it ends its section.
 * @param {Passage[]} paragraphs
 */
function joinShort(paragraphs) {
  /** @type {Passage[]} */
  const passages = [];
  paragraphs.forEach((paragraph, i) => {
    const last = passages.at(-1);
    const { anchor, text } = paragraph;
    const isShortEnd = text.length < MIN_LENGTH && paragraphs[i + 1]?.anchor !== anchor;
    if (last?.anchor === anchor && (last.text.length < MIN_LENGTH || isShortEnd))
      last.text += ` ${text}`;
    else passages.push(paragraph);
  });
  return passages;
}

/**
 * @param {string} html
 * @param {string} [givenTitle]
 * @returns {Passage[]}
 */
export function passagesOf(html, givenTitle) {
  const $ = load(html);
  if ($('meta[name=robots i][content*=noindex i]').length > 0) return [];
  $(NOT_CONTENT).remove();
  // These are the marks, such as ¶ and #, that link a heading to itself.
  $('a[href^="#"]')
    .filter((_, link) => !WORD.test($(link).text()))
    .empty();
  const content = $('main, [role=main]').get(0) ?? $('body').get(0);
  const title = asHeading(
    givenTitle || $(content).find('h1').first().text() || $('title').first().text(),
  );

  /** @type {Passage[]} */
  const paragraphs = [];
  let section = { title, heading: '', anchor: '' };
  let text = '';
  let hasOwnWords = false;
  /** @type {string | undefined} The last id, if no text has followed it. */
  let lastId;

  function endParagraph() {
    // A paragraph that has only links is navigation.
    const pieces = hasOwnWords ? cut(tidy(text), MAX_LENGTH) : [];
    for (const piece of pieces) paragraphs.push({ ...section, text: piece });
    text = '';
    hasOwnWords = false;
  }

  /** @param {NonNullable<typeof content>} element */
  function visit(element, inLink = false, inRow = false) {
    const { name, attribs } = element;
    lastId = attribs.id ?? lastId;
    // A reference manual gives each function a term with an id.
    if (/^h[1-6]$/.test(name) || (name === 'dt' && attribs.id)) {
      endParagraph();
      const heading = asHeading($(element).text());
      const inner = $(element).find('[id], a[name]').attr();
      const anchor = anchorOf(attribs.id ?? inner?.id ?? inner?.name ?? lastId, heading);
      if (heading) section = { title, heading, anchor };
      lastId = undefined;
      return;
    }
    const outer = section;
    const isBlock = BLOCK.test(name);
    const edge = () => {
      if (isBlock && !inRow) endParagraph();
      else if (isBlock || /^(br|td|th)$/.test(name)) text += ' ';
    };
    edge();
    inLink ||= name === 'a' && 'href' in attribs;
    for (const child of element.children) {
      if ('attribs' in child) visit(child, inLink, inRow || name === 'tr');
      if (child.type !== 'text') continue;
      text += child.data;
      hasOwnWords ||= !inLink && WORD.test(child.data);
      if (child.data.trim()) lastId = undefined;
    }
    edge();
    if (name === 'dl') section = outer;
  }

  if (content) visit(content);
  endParagraph();
  return joinShort(paragraphs);
}

/**
 * A passage often leaves its subject to the headings above it.
 * @param {Passage} passage
 */
export const textToEncode = ({ title, heading, text }) =>
  [...new Set([title, heading, text])].join('\n');
