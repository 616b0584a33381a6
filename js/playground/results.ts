// Shows an outcome: its cards, and its marks in the editors.

import { card } from "./card";
import { button, byId } from "./dom";
import { markFields } from "./fields";
import type { Item, Outcome } from "./judge";
import type { Panes } from "./panes";
import { holdSteady, release } from "./steady";

/** More cards than this at once would make typing lag. */
const PAGE = 50;

const status = byId("status", HTMLElement);
const results = byId("results", HTMLElement);

/** How many cards the user has asked for. It outlasts edits. */
let limit = PAGE;

/** Forgets how far the user had got in the list, before one that has nothing to do with it. */
export function startOver(): void {
  limit = PAGE;
  results.replaceChildren();
  release();
}

export function show({ summary, items }: Outcome, panes: Panes): void {
  holdSteady(() => {
    status.textContent = summary;
    showCards(items, panes);
  });

  const spots = items.flatMap((item) => item.spots);
  markFields(spots.map((spot) => spot.file));
  for (const pane of panes.all) {
    const own = spots.filter((spot) => panes.find(spot.file) === pane);
    pane.mark(own.flatMap(({ line, tone }) => (line === null ? [] : [{ line, tone }])));
  }
}

function showCards(items: Item[], panes: Panes): void {
  const seen = new Map<string, number>();
  const cards = items.slice(0, limit).map((item) => {
    const occurrence = (seen.get(item.identity) ?? 0) + 1;
    seen.set(item.identity, occurrence);
    const made = card(item, panes);
    made.dataset.key = `${occurrence} ${item.identity}`;
    return made;
  });
  results.replaceChildren(...cards);
  if (items.length > cards.length) {
    const more = button({}, `Show more (${items.length - cards.length} left)`, () => {
      limit += PAGE;
      showCards(items, panes);
      results.children[cards.length]?.querySelector("button")?.focus();
    });
    results.append(more);
  }
}
