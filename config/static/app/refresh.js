// Keeps the page's `data-live` region in step with the server. The attribute names the one task
// that the region shows, or is empty for any. The server draws it anew, and only changes are applied.

const AT_MOST_EVERY = 400; // milliseconds; a busy batch has many more events than that
const TICK = 3000; // time left and running bars change with no event

const region = () => document.querySelector("[data-live]");
let stale = false;
let busy = false;
let connected = true;
let leaving = false;

async function refresh() {
  stale = true;
  if (busy || leaving || document.hidden || !region()) return;
  busy = true;
  stale = false;
  const target = region();
  // The user's own request for this region wins, and this one is repeated after it.
  stale = Boolean(document.querySelector(".htmx-request"));
  if (!stale) {
    const request = { source: target, target, select: `#${target.id}`, swap: "morph" };
    await htmx.ajax("GET", target.dataset.source ?? location.href, request).catch(() => (stale = true));
  }
  setTimeout(() => {
    busy = false;
    if (stale && connected) refresh();
  }, AT_MOST_EVERY);
}

document.addEventListener("task-event", ({ detail: event }) => {
  const shown = region()?.dataset;
  if (!shown || (shown.live && shown.live !== event.task_id)) return;
  if (shown.live && event.type === "task.deleted" && !leaving) {
    leaving = true;
    location.replace(shown.whenDeleted);
  }
  refresh();
});

document.addEventListener("live-state", ({ detail: { state } }) => {
  connected = !["offline", "signed-out"].includes(state);
  if (stale && connected) refresh();
});
document.addEventListener("visibilitychange", () => stale && refresh());
setInterval(() => connected && document.querySelector("[data-ticking]") && refresh(), TICK);

document.addEventListener("htmx:beforeRequest", ({ detail: { elt } }) => {
  if (elt === region() || !region()?.matches(".htmx-request")) return;
  htmx.trigger(region(), "htmx:abort");
});

// What the user has begun survives a redraw: an open menu, and a form that they have typed in.
document.addEventListener("input", ({ target }) => target.form?.toggleAttribute("data-edited", true));
document.addEventListener("htmx:beforeRequest", ({ detail }) => detail.elt.removeAttribute("data-edited"));
Idiomorph.defaults.callbacks.beforeNodeMorphed = (node) => !node.matches?.("[data-edited]");
Idiomorph.defaults.callbacks.beforeAttributeUpdated = (name) => name !== "open";

// A form that is on its way decides where the browser goes next.
addEventListener("submit", (event) => (leaving ||= !event.defaultPrevented));
addEventListener("pageshow", () => (leaving = false));
