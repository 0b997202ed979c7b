// The Insert Translation command. The server computes the edits, and this module applies them.

import { commands, l10n, window } from "vscode";
import { hasInputFocus } from "./focus";
import { UserFacingError } from "./notifications";
import type { InsertionRefusal } from "./protocol";
import type { ServerManager } from "./server";
import { copyToClipboard, DocumentChangedError, removeDuplicates, translateSelection } from "./translation";

const REFUSAL_MESSAGES: Record<InsertionRefusal, string> = {
  notProse: l10n.t("Nothing was inserted: the selection is code or a string, which the translation could break."),
  unsafe: l10n.t("Nothing was inserted: the translation cannot be written here safely."),
  duplicate: l10n.t("Nothing was inserted: the translation is already there."),
};

/** Shows `message` as a warning, with a button that copies `translatedText`. */
function offerCopy(message: string, translatedText: string): void {
  void window
    .showWarningMessage(`seqassist: ${message}`, l10n.t("Copy Translation"))
    .then((button) => (button ? copyToClipboard(translatedText) : undefined));
}

/** Translates each selection of the focused editor with `server`, and inserts either all the translations or none. */
export async function insertTranslation(server: ServerManager): Promise<void> {
  const focusError = new UserFacingError(
    l10n.t("Nothing was inserted: select the English in a text editor, with the focus there."),
  );
  const editor = window.activeTextEditor;
  if (!editor || !(await hasInputFocus(editor))) throw focusError;
  await commands.executeCommand("editor.action.hideHover");
  const { asRange } = (await server.getStartedClient()).protocol2CodeConverter;
  const result = await translateSelection(server);
  if (result.editor !== editor || window.activeTextEditor !== editor) throw focusError;

  const insertions = result.translations.map(({ insertion }) => insertion ?? { refusal: "unsafe" as const });
  const refusals = insertions.flatMap((insertion) => ("refusal" in insertion ? [insertion.refusal] : []));
  const edits = removeDuplicates(
    insertions.flatMap((insertion) => ("edits" in insertion ? insertion.edits : [])),
    (edit) => edit,
  );
  const refusal = refusals.find((reason) => reason !== "duplicate") ?? (edits.length ? undefined : "duplicate");
  if (refusal) return offerCopy(REFUSAL_MESSAGES[refusal], result.text);

  // `edit` fails if the document has changed since this version. In a read-only editor it succeeds with no effect.
  const { version } = editor.document;
  const isApplied = await editor.edit((builder) => {
    for (const { range, newText } of edits) {
      const editRange = asRange(range);
      if (editRange.isEmpty) builder.insert(editRange.start, newText);
      else builder.replace(editRange, newText);
    }
  });
  if (!isApplied) throw new DocumentChangedError();
  if (editor.document.version === version) {
    offerCopy(l10n.t("This document is read-only. Copy the translation instead."), result.text);
  }
}
