// The popup of the Translate Selection command.

import { setTimeout as sleep } from "node:timers/promises";
import {
  commands,
  Hover,
  l10n,
  MarkdownString,
  type Position,
  Range,
  Selection,
  type TextDocument,
  type TextEditor,
  TextEditorRevealType,
} from "vscode";
import { getLowConfidenceWarning, type SelectionTranslation } from "./translation";

const COPY_COMMAND = "seqassist.copyTranslation";
const INSERT_COMMAND = "seqassist.insertTranslation";
const SCROLL_DURATION_MS = 300; // editor.smoothScrolling takes 125 ms.
const ASCII_PUNCTUATION_PATTERN = /[!-/:-@[-`{-~]/g;

function escapeMarkdown(text: string): MarkdownString {
  const lines = text.split(/\r?\n/).map((line) => line.trim().replace(ASCII_PUNCTUATION_PATTERN, "\\$&"));
  return new MarkdownString(lines.join("  \n"));
}

/**
 * Moves the caret of `editor` to the start of the selection, and scrolls there. A hover opens above the caret and only
 * inside the viewport, so at that position it does not cover the English.
 */
async function revealSelectionStart(editor: TextEditor, { start, end }: Selection): Promise<void> {
  const isVisible = editor.visibleRanges.some((range) => range.contains(start));
  editor.selections = [new Selection(end, start), ...editor.selections.slice(1)];
  editor.revealRange(new Range(start, start), TextEditorRevealType.InCenterIfOutsideViewport);
  if (!isVisible) await sleep(SCROLL_DURATION_MS); // Scrolling closes a hover.
}

/** Shows a translation next to its source text. It is a hover, because extensions have no other popup API. */
export class TranslationPopup {
  private pendingResult?: SelectionTranslation;

  /** Stores `result` and triggers a hover request, which `takePendingHover` answers. */
  async show(result: SelectionTranslation): Promise<void> {
    await commands.executeCommand("editor.action.hideHover"); // An open hover would not be requested again.
    await revealSelectionStart(result.editor, result.selection);
    this.pendingResult = result;
    await commands.executeCommand("editor.action.showHover", { focus: "noAutoFocus" });
  }

  /** Clears the stored result, and returns it as a hover if its selection starts at `position` in `document`. */
  takePendingHover(document: TextDocument, position: Position): Hover | undefined {
    const result = this.pendingResult;
    this.pendingResult = undefined;
    if (result?.editor.document !== document || !result.selection.start.isEqual(position)) return undefined;
    const links = new MarkdownString(
      `[${l10n.t("Copy")}](command:${COPY_COMMAND}) · [${l10n.t("Insert")}](command:${INSERT_COMMAND})`,
    );
    links.isTrusted = { enabledCommands: [COPY_COMMAND, INSERT_COMMAND] };
    const warnings = result.sentences.some((sentence) => sentence.doubtful) ? [getLowConfidenceWarning()] : [];
    return new Hover([...[result.text, ...warnings].map(escapeMarkdown), links], result.selection);
  }
}
