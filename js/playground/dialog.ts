// Longer reading, in front of the page. The browser keeps the focus inside, and gives it back on closing.

import { byId, onPress } from "./dom";

const dialog = byId("dialog", HTMLDialogElement);
const title = byId("dialog-title", HTMLElement);
const body = byId("dialog-body", HTMLElement);

export function showDialog(heading: string, ...content: HTMLElement[]): void {
  title.textContent = heading;
  body.replaceChildren(...content);
  dialog.showModal();
  body.scrollTo(0, 0);
}

export function connectDialog(): void {
  onPress(byId("dialog-close", HTMLButtonElement), () => {
    dialog.close();
  });
}
