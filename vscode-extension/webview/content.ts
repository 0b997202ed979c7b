// The message that the extension posts to the alignment panel.

/** A half-open range of code points. */
export type Span = [start: number, end: number];

/** A sentence, its translation and their word alignment, as in the result of `seqassist/translate`. */
export interface SentenceAlignment {
  source: string;
  translation: string;
  doubtful: boolean;
  sourceWords: Span[];
  targetWords: Span[];
  /** Attention weights, with a row for each target word and a column for each source word. */
  weights: number[][];
  links: [sourceIndex: number, targetIndex: number][];
}

/** The sentences to render, and the localized strings, since a webview cannot call `l10n`. */
export interface PanelContent {
  sentences: SentenceAlignment[];
  hint: string;
  lowConfidenceWarning: string;
}
