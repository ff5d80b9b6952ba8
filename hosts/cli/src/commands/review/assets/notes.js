// The note field. What is typed belongs to one stop, and is kept in the tab until the log has it.

import { post } from "./api.js";
import { find } from "./dom.js";

const field = find("#note");
/** The stop that the field is for. There is none while the next is on its way. */
let owner;

field.addEventListener("input", () => owner && sessionStorage.setItem(owner, field.value));

/** Call before the stop on screen is replaced. What is typed from then on is for the next. */
export function leaveNote() {
  if (owner) [owner, field.value] = [undefined, ""];
}

export function showNote(stop) {
  if (stop && owner === stop.id) return;
  leaveNote();
  const early = field.value;
  owner = stop?.id;
  field.disabled = !stop;
  if (!stop) return;
  field.value = [sessionStorage.getItem(owner) ?? stop.note, early].filter(Boolean).join(" ");
  if (early) sessionStorage.setItem(owner, field.value);
}

/** Saves a change to a stop's label, along with its note if that is unsaved. */
export async function save(id, change = {}) {
  const note = sessionStorage.getItem(id) ?? undefined;
  const saved = await post("label", { id, note, ...change });
  if (sessionStorage.getItem(id) === note) sessionStorage.removeItem(id);
  return saved;
}

/** The stops whose notes the log does not have yet. */
export function unsaved() {
  return Object.keys(sessionStorage);
}
