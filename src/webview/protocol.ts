// The messages between the extension host and the Review page. All strings are localized, masked plain text.

/** The page can request only an action that it received, by `id`. */
export interface Action {
  id: string;
  label: string;
  isPrimary?: boolean;
  /** The tooltip. */
  hint?: string;
}

export type PageRequest = { kind: 'ready' } | { kind: 'run'; id: string };

export type Colour = 'user' | 'feedback' | 'project' | 'reference' | 'inline' | 'other';

/** A segment of the index. `start` and `end` are fractions of the chart's width. */
export interface Bar extends Action {
  start: number;
  end: number;
  cost: string;
  colour?: Colour;
  isUnloaded?: boolean;
}

export interface ChartView {
  heading: string;
  summary: string;
  hint: string;
  rows: { label: string; bars: Bar[] }[];
  marks: { kind: 'target' | 'cutoff'; position: number; label: string }[];
  legend: { colour: Colour | 'unloaded' | 'remainder'; label: string }[];
}

export interface QuoteView {
  open: Action;
  parts: { text: string; isMarked: boolean }[];
}

export interface Card {
  kind: string;
  tag: string;
  title: string;
  message: string;
  quotes: QuoteView[];
  actions: Action[];
}

export interface ListRow {
  tag: string;
  action: Action;
  detail: string;
  aside: string | Action;
}

export interface List<Item> {
  heading: string;
  count: number;
  items: Item[];
  /** Shown below the items if the list is empty or truncated. */
  message?: string;
}

export interface Page {
  title: string;
  subtitle: string;
  actions: Action[];
  chart?: ChartView;
  changes?: List<ListRow>;
  suggestions?: List<Card>;
  kept?: List<ListRow>;
  footer?: string;
}
