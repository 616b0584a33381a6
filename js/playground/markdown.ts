// The little Markdown that the rules write: code in backticks, and in explanations paragraphs, lists and links.

import { element } from "./dom";

/** These lead to pages of the manual, which are not beside this one. */
const LINK = /\[([^\]]+)\]\([^)]+\)/g;

export function withCodeSpans(text: string): (HTMLElement | string)[] {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

export function blocks(markdown: string): HTMLElement[] {
  return markdown.replace(LINK, "$1").trim().split("\n\n").map(block);
}

function block(text: string): HTMLElement {
  if (!text.startsWith("- ")) {
    return element("p", {}, ...withCodeSpans(text));
  }
  const entries = text.split(/^- /m).slice(1);
  return element("ul", {}, ...entries.map((entry) => element("li", {}, ...withCodeSpans(entry))));
}
