import type { Action, Bar, Card, ChartView, List, ListRow, Page, PageRequest, QuoteView } from './protocol';

declare function acquireVsCodeApi(): { postMessage: (request: PageRequest) => void };

const vscodeApi = acquireVsCodeApi();
/** A longer list of changes starts collapsed, so that the suggestions stay in the viewport. */
const MAX_EXPANDED_ROWS = 8;
/** The user's expansion state of each list, preserved across renders. */
const expandedById = new Map<string, boolean>();

addEventListener('message', ({ data }: MessageEvent<Page>) => preserveFocus(() => renderPage(data)));
addEventListener('click', ({ target, detail: clickCount }) => {
  const id = (target as Element).closest('button')?.dataset.action;
  // The second click of a double click could hit the card that replaced the first one.
  if (id && clickCount < 2) vscodeApi.postMessage({ kind: 'run', id });
});
vscodeApi.postMessage({ kind: 'ready' });

function renderPage({ title, subtitle, actions, chart, changes, suggestions, kept, footer }: Page): void {
  const heading = createElement('div', '', createElement('h1', '', title), createElement('p', 'subtitle', subtitle));
  const buttons = actions.map((action) => createButton(action));
  const main = createElement(
    'main',
    '',
    createElement('header', '', heading, createElement('div', 'actions', ...buttons)),
    chart && renderChart(chart),
    changes && renderList('changes', changes, renderRow, changes.count <= MAX_EXPANDED_ROWS),
    suggestions && renderList('suggestions', suggestions, renderCard, true),
    kept && renderList('kept', kept, renderRow, false),
    footer && createElement('footer', '', footer),
  );
  document.querySelector('main')?.replaceWith(main);
}

/** Restores the focus to the same button after `render` or, if its card was removed, to the card at that index. */
function preserveFocus(render: () => void): void {
  const queryAll = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];
  const focusedElement = document.hasFocus() ? (document.activeElement as HTMLElement | null) : null;
  const cardIndex = queryAll('.card').findIndex((card) => card.contains(focusedElement));
  const listId = focusedElement?.closest('details')?.id;
  render();
  if (!focusedElement || focusedElement === document.body) return;
  const cards = queryAll('.card');
  const focusTarget =
    queryAll('button').find(({ dataset }) => dataset.action === focusedElement.dataset.action) ??
    cards[Math.min(cardIndex, cards.length - 1)]?.querySelector<HTMLElement>('.actions button') ??
    queryAll(`#${listId} summary`)[0] ??
    queryAll('#suggestions summary')[0];
  focusTarget?.focus({ preventScroll: true });
}

function renderList<Item>(
  id: string,
  { heading, count, items, message }: List<Item>,
  renderItem: (item: Item) => HTMLElement,
  isExpandedByDefault: boolean,
): HTMLElement {
  const title = createElement('h2', '', heading, count > 0 && createSpan('count', String(count)));
  const list = createElement('ul', '', ...items.map(renderItem));
  const footer = message && createElement('p', 'list-message', message);
  const node = createElement('details', '', createElement('summary', '', title), list, footer);
  node.id = id;
  node.toggleAttribute('open', expandedById.get(id) ?? isExpandedByDefault);
  node.firstChild?.addEventListener('click', () => expandedById.set(id, !node.hasAttribute('open')));
  return node;
}

function renderRow({ tag, action, detail, aside }: ListRow): HTMLElement {
  const tagNode = tag && createSpan('tag', tag);
  const asideNode = typeof aside === 'string' ? createSpan('aside', aside) : createButton(aside);
  return createElement('li', 'line', tagNode, createButton(action, 'link'), createSpan('detail', detail), asideNode);
}

function renderCard({ kind, tag, title, message, quotes, actions }: Card): HTMLElement {
  const heading = createElement('h3', '', createSpan('tag', tag), createSpan('', title));
  const body = [createElement('p', 'message', message), createElement('div', 'quotes', ...quotes.map(renderQuote))];
  const buttons = actions.map((action) => createButton(action));
  return createElement('li', `card ${kind}`, heading, ...body, createToolbar('actions', title, buttons));
}

function renderQuote({ open, parts }: QuoteView): HTMLElement {
  const caption = createElement('figcaption', '', createButton(open, 'link'));
  const children = parts.map(({ text, isMarked }) => (isMarked ? createElement('mark', '', text) : text));
  return createElement('figure', '', caption, createElement('blockquote', '', ...children));
}

function renderChart({ heading, summary, hint, rows, marks, legend }: ChartView): HTMLElement {
  const readout = createElement('p', 'readout', hint);
  const renderBar = (bar: Bar): HTMLElement => {
    const node = createButton({ id: bar.id, label: '' }, `bar ${bar.colour ?? 'section'}`);
    if (!bar.colour) node.append(createSpan('', bar.label));
    node.classList.toggle('unloaded', bar.isUnloaded === true);
    node.ariaLabel = `${bar.label}: ${bar.cost}`;
    node.style.left = toPercentage(bar.start);
    node.style.width = toPercentage(bar.end - bar.start);
    const showCost = (): void => readout.replaceChildren(createElement('strong', '', bar.label), ` ${bar.cost}`);
    for (const event of ['pointerenter', 'focus']) node.addEventListener(event, showCost);
    return node;
  };
  const renderMark = ({ kind, position, label }: ChartView['marks'][number]): HTMLElement => {
    const node = createElement('div', `limit ${kind}`, createSpan('', label));
    node.style.left = toPercentage(position);
    return node;
  };
  const renderBarRow = ({ label, bars }: ChartView['rows'][number]): HTMLElement =>
    createToolbar(bars[0]?.colour ? 'row' : 'row sections', label, bars.map(renderBar));
  const plot = createElement('div', 'plot', ...rows.map(renderBarRow), ...marks.map(renderMark));
  plot.addEventListener('pointerleave', () => plot.matches(':focus-within') || readout.replaceChildren(hint));
  const legendItems = legend.map(({ colour, label }) => createElement('li', '', createSpan(`swatch ${colour}`), label));
  const title = createElement('h2', '', heading, createSpan('summary', summary));
  return createElement('section', 'chart', title, plot, readout, createElement('ul', 'legend', ...legendItems));
}

function toPercentage(fraction: number): string {
  return `${fraction * 100}%`;
}

type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing from a file is ever parsed as HTML. */
function createElement(tag: keyof HTMLElementTagNameMap, className: string, ...children: Child[]): HTMLElement {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter((child): child is Node | string => Boolean(child)));
  return node;
}

function createSpan(className: string, text?: string): HTMLElement {
  return createElement('span', className, text);
}

function createButton({ id, label, isPrimary, hint }: Action, className?: string): HTMLElement {
  const node = createElement('button', className ?? (isPrimary ? 'button primary' : 'button'), label);
  node.dataset.action = id;
  if (hint) node.title = hint;
  return node;
}

/** Creates an ARIA toolbar with a roving tabindex: a single tab stop, and arrow keys between `buttons`. */
function createToolbar(className: string, label: string, buttons: HTMLElement[]): HTMLElement {
  const toolbar = createElement('div', className, ...buttons);
  toolbar.role = 'toolbar';
  toolbar.ariaLabel = label;
  const setTabStop = (tabStop: EventTarget | null | undefined): void => {
    for (const button of buttons) button.tabIndex = button === tabStop ? 0 : -1;
  };
  setTabStop(buttons[0]);
  toolbar.addEventListener('focusin', ({ target }) => setTabStop(target));
  toolbar.addEventListener('keydown', (event) => {
    const index = buttons.findIndex((button) => button === event.target);
    const nextIndex = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (nextIndex === undefined) return;
    event.preventDefault();
    buttons[nextIndex]?.focus();
  });
  return toolbar;
}
