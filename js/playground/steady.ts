// Keeps the cards where the reader sees them while the list is replaced.

import { byId } from "./dom";

const output = byId("output", HTMLElement);
const findings = byId("findings", HTMLElement);

/** Runs `replace`, and scrolls so that a card in sight, known by its `data-key`, has not moved. */
export function holdSteady(replace: () => void): void {
  const { top, height } = output.getBoundingClientRect();
  if (top >= 0) {
    release();
    replace();
    return;
  }
  const isAfloat = findings.getBoundingClientRect().top > top;
  const inSight = isAfloat ? [] : [...cardBoxes()].filter(([, box]) => box.bottom > 0 && box.top < innerHeight);
  // Half-typed YAML leaves one short card. Were the page to shrink to that, the place in the list would be lost.
  const heightInUse = Math.min(height, innerHeight - top);
  output.style.minHeight = `${heightInUse}px`;
  findings.classList.remove("afloat");
  replace();

  const boxes = cardBoxes();
  for (const [key, before] of inSight) {
    const after = boxes.get(key);
    if (after) {
      const shift = after.top - before.top;
      output.style.minHeight = `${heightInUse + shift}px`;
      scrollBy(0, shift);
      return;
    }
  }
  findings.classList.add("afloat");
}

/** Lets the page be as short as its list. */
export function release(): void {
  output.style.minHeight = "";
}

function cardBoxes(): Map<string | undefined, DOMRect> {
  const cards = Array.from(findings.querySelectorAll("article"));
  return new Map(cards.map((card) => [card.dataset.key, card.getBoundingClientRect()]));
}
