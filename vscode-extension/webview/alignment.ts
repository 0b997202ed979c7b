// Renders sentence pairs and their attention heatmaps. Strings become text nodes, and are never parsed as HTML.

import type { PanelContent, SentenceAlignment, Span } from "./content";

const HIGHLIGHT_CLASS = "highlighted";

/** The two elements that show one word. */
interface WordElements {
  inSentence: HTMLElement;
  heatmapLabel: HTMLElement;
}

interface RenderedSentence {
  paragraph: HTMLElement;
  words: WordElements[];
}

function createElement(tagName: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = Object.assign(document.createElement(tagName), { className });
  element.append(...children);
  return element;
}

/** Renders `text` as a paragraph in the language `lang`, with elements for each of `wordSpans`. */
function renderSentence(text: string, wordSpans: Span[], lang: string): RenderedSentence {
  const codePoints = [...text];
  const sliceText = (start: number, end?: number) => codePoints.slice(start, end).join("");
  const paragraph = Object.assign(createElement("p", "sentence"), { lang });
  const words = wordSpans.map(([start, end], index) => {
    const inSentence = Object.assign(createElement("span", "word", sliceText(start, end)), { tabIndex: 0 });
    const heatmapLabel = Object.assign(createElement("span", "word", sliceText(start, end)), { lang });
    paragraph.append(sliceText(wordSpans[index - 1]?.[1] ?? 0, start), inSentence);
    return { inSentence, heatmapLabel };
  });
  paragraph.append(sliceText(wordSpans.at(-1)?.[1] ?? 0));
  return { paragraph, words };
}

function listElements(...words: WordElements[]): HTMLElement[] {
  return words.flatMap(({ inSentence, heatmapLabel }) => [inSentence, heatmapLabel]);
}

function clearHighlight(): void {
  document.querySelectorAll(`.${HIGHLIGHT_CLASS}`).forEach((element) => element.classList.remove(HIGHLIGHT_CLASS));
}

/** Highlights `triggers` and `relatedElements` while any of `triggers` is hovered or focused. */
function highlightOnHover(triggers: HTMLElement[], relatedElements: HTMLElement[]): void {
  const applyHighlight = () => {
    clearHighlight();
    for (const element of [...triggers, ...relatedElements]) element.classList.add(HIGHLIGHT_CLASS);
  };
  for (const trigger of triggers) {
    trigger.onpointerenter = applyHighlight;
    trigger.onfocus = applyHighlight;
    trigger.onpointerleave = clearHighlight;
    trigger.onblur = clearHighlight;
  }
}

function renderCell(weight: number): HTMLElement {
  const cell = Object.assign(createElement("td", ""), { title: `${Math.round(100 * weight)}%` });
  cell.style.setProperty("--weight", String(weight));
  return cell;
}

/** Renders `cells` as a table, with a row for each of `targetWords` and a column for each of `sourceWords`. */
function renderHeatmap(sourceWords: WordElements[], targetWords: WordElements[], cells: HTMLElement[][]): HTMLElement {
  const columnHeaders = sourceWords.map(({ heatmapLabel }) => createElement("th", "column", heatmapLabel));
  const headerRow = createElement("tr", "", createElement("th", ""), ...columnHeaders);
  const rows = targetWords.map(({ heatmapLabel }, targetIndex) =>
    createElement("tr", "", createElement("th", "row", heatmapLabel), ...cells[targetIndex]!),
  );
  return createElement("div", "heatmap", createElement("table", "", headerRow, ...rows));
}

function renderAlignment(alignment: SentenceAlignment, lowConfidenceWarning: string): HTMLElement {
  const source = renderSentence(alignment.source, alignment.sourceWords, "en");
  const target = renderSentence(alignment.translation, alignment.targetWords, "ja");
  const cells = target.words.map((targetWord, targetIndex) =>
    source.words.map((sourceWord, sourceIndex) => {
      const cell = renderCell(alignment.weights[targetIndex]?.[sourceIndex] ?? 0);
      highlightOnHover([cell], listElements(sourceWord, targetWord));
      return cell;
    }),
  );

  const links = alignment.links.map(([sourceIndex, targetIndex]) => ({
    words: [source.words[sourceIndex]!, target.words[targetIndex]!],
    cell: cells[targetIndex]![sourceIndex]!,
  }));
  for (const word of [...source.words, ...target.words]) {
    const linkedElements = links
      .filter(({ words }) => words.includes(word))
      .flatMap(({ words, cell }) => [...listElements(...words), cell]);
    highlightOnHover(listElements(word), linkedElements);
  }

  const warnings = alignment.doubtful ? [createElement("p", "warning", lowConfidenceWarning)] : [];
  const heatmap = renderHeatmap(source.words, target.words, cells);
  return createElement("section", "", source.paragraph, target.paragraph, ...warnings, heatmap);
}

window.addEventListener("message", ({ data }: MessageEvent<PanelContent>) => {
  const sections = data.sentences.map((sentence) => renderAlignment(sentence, data.lowConfidenceWarning));
  document.querySelector("main")?.replaceChildren(createElement("p", "hint", data.hint), ...sections);
  window.scrollTo(0, 0);
});
acquireVsCodeApi().postMessage("loaded");
