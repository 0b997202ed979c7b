// Underlines the English sentence of a hover, and highlights the words that are aligned with the hover's highlight.

import { type CancellationToken, Disposable, type Position, type TextDocument, window, workspace } from "vscode";
import type { SeqassistClient } from "./client";
import { alignedWordsRequest, sentenceRangeRequest } from "./protocol";

// A decoration's backgroundColor is drawn under the theme's hover highlight, which may be opaque. textDecoration is CSS
// for the text's own element, which is drawn above it. VS Code has no event for a closed hover, so the nested rule
// applies only while the hover highlight element exists.
const HIGHLIGHT_CSS = `none; .view-overlays:has(.hoverHighlight) ~ .view-lines & {
  color: #000000 !important; background-color: #ffd75f; border-radius: 3px; padding-block: 1px;
}`;
// A border is CSS for an overlay element, so it leaves the text's own elements and their colors intact.
const SENTENCE_CSS = `none; .view-overlays:has(.hoverHighlight) & {
  box-sizing: border-box; border-bottom: 1px dotted var(--vscode-editor-foreground);
}`;

/** Decorates a sentence and its aligned words, until the selection, viewport, active editor or document changes. */
export class AlignedWordHighlighter implements Disposable {
  private readonly wordDecorationType = window.createTextEditorDecorationType({ textDecoration: HIGHLIGHT_CSS });
  private readonly sentenceDecorationType = window.createTextEditorDecorationType({ border: SENTENCE_CSS });
  private readonly listeners = Disposable.from(
    window.onDidChangeTextEditorSelection(() => this.clear()),
    window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.clearDocument(textEditor.document)),
    window.onDidChangeActiveTextEditor(() => this.clear()),
    workspace.onDidChangeTextDocument(({ document }) => this.clearDocument(document)),
  );
  private highlightedDocument?: TextDocument;

  /** Requests the sentence and the aligned words at `position` from `client`, and decorates `document` with them. */
  async highlightWords(
    client: SeqassistClient,
    document: TextDocument,
    position: Position,
    token: CancellationToken,
  ): Promise<void> {
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
    const [wordRanges, sentenceRange] = await Promise.all([
      client
        .sendRequest(alignedWordsRequest, params, token)
        .catch((error) => client.handleFailedRequest(alignedWordsRequest, token, error, [])),
      // An older server lacks this method, and its hover must still show.
      client.sendRequest(sentenceRangeRequest, params, token).catch(() => null),
    ]);
    if (token.isCancellationRequested) return;
    this.clear();
    const { asRange } = client.protocol2CodeConverter;
    for (const editor of window.visibleTextEditors) {
      if (editor.document !== document) continue;
      editor.setDecorations(
        this.wordDecorationType,
        wordRanges.map((range) => asRange(range)),
      );
      editor.setDecorations(this.sentenceDecorationType, sentenceRange ? [asRange(sentenceRange)] : []);
    }
    this.highlightedDocument = document;
  }

  /** Removes the highlight from all visible editors. */
  clear(): void {
    if (!this.highlightedDocument) return;
    this.highlightedDocument = undefined;
    for (const editor of window.visibleTextEditors) {
      editor.setDecorations(this.wordDecorationType, []);
      editor.setDecorations(this.sentenceDecorationType, []);
    }
  }

  private clearDocument(document: TextDocument): void {
    if (document === this.highlightedDocument) this.clear();
  }

  /** Removes the highlight and the event listeners. */
  dispose(): void {
    this.clear();
    this.listeners.dispose();
    this.wordDecorationType.dispose();
    this.sentenceDecorationType.dispose();
  }
}
