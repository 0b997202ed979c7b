// The server's LSP extensions. docs/protocol.md specifies them.

import {
  NotificationType,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
  type TextEdit,
} from "vscode-languageclient/node";
import type { SentenceAlignment } from "../webview/content";

export type Feature = "completion" | "hover";
export type FeatureState = "loading" | "ready" | "off" | "failed";
export type FeatureStates = Record<Feature, FeatureState>;

export type InsertionRefusal = "notProse" | "unsafe" | "duplicate";

/** The result of `seqassist/translate`. */
export interface Translation {
  text: string;
  sentences: (SentenceAlignment & { range: Range })[];
  /** Absent from the response of an older server, which `seqassist.serverPath` or the PATH may name. */
  insertion?: { edits: TextEdit[] } | { refusal: InsertionRefusal };
}

interface TranslateParams {
  textDocument: TextDocumentIdentifier;
  range: Range;
}

export interface SettingRefusedParams {
  setting: string;
  message: string;
}

export const settingRefusedNotification = new NotificationType<SettingRefusedParams>("seqassist/settingRefused");
export const statusNotification = new NotificationType<FeatureStates>("seqassist/status");
export const alignedWordsRequest = new RequestType<TextDocumentPositionParams, Range[], void>("seqassist/alignedWords");
export const sentenceRangeRequest = new RequestType<TextDocumentPositionParams, Range | null, void>(
  "seqassist/sentenceRange",
);
export const translateRequest = new RequestType<TranslateParams, Translation | null, void>("seqassist/translate");
