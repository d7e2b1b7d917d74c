// Keeps the page current. It asks for itself again, and changes only what differs, so that focus, scrolling,
// open sections and half-typed filters stay as they are.
const keyOf = (node) => node.id || node.dataset?.key || "";

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches("[data-keep], form") || old.isEqualNode(fresh)) return;
  for (const name of old.getAttributeNames()) if (name !== "open" && !fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  const kind = (node) => `${node.nodeName} ${keyOf(node)}`;
  const spare = new Map();
  for (const child of old.childNodes) spare.set(kind(child), [...(spare.get(kind(child)) ?? []), child]);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(kind(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();
  const focused = document.activeElement;
  let place = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) patch(kept, child);
    // Moving an element would reset its scrolling, so it is the white space that makes way.
    while (kept && kept.nodeType === Node.ELEMENT_NODE && place?.nodeType === Node.TEXT_NODE) {
      const text = place;
      place = place.nextSibling;
      text.remove();
    }
    if (kept && kept === place) place = place.nextSibling;
    else old.insertBefore(kept ?? child, place);
  }
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

// Returns a function that brings the page up to date at once.
export function startLive() {
  const offline = document.querySelector("#offline");
  let version = document.body.dataset.version;
  let current = new Date();
  let timer;
  let turn = 0;

  async function fetchPage() {
    const answer = await fetch(location, { headers: { "x-seen": version }, signal: AbortSignal.timeout(30_000) });
    if (!answer.ok) throw new Error((await answer.json()).detail);
    const page = answer.status === 204 ? null : new DOMParser().parseFromString(await answer.text(), "text/html");
    return { page, wait: Number(answer.headers.get("x-wait") ?? 1) };
  }

  async function refresh() {
    clearTimeout(timer);
    if (document.hidden) return;
    const mine = ++turn;
    const { page, wait = 3, error } = await fetchPage().catch((error) => ({ error }));
    if (mine !== turn) return;
    if (page) {
      version = page.body.dataset.version;
      document.title = page.title;
      patchChildren(document.querySelector("main"), page.querySelector("main"));
    }
    offline.hidden = !error;
    if (!error) current = new Date();
    const cause = error?.name === "Error" ? error.message : "the scheduler does not answer";
    offline.textContent = error ? `This page is as of ${current.toLocaleTimeString()}: ${cause}.` : "";
    timer = setTimeout(refresh, (document.querySelector("#expecting") ? 1 : wait) * 1000);
  }

  if (version) {
    document.addEventListener("visibilitychange", refresh);
    timer = setTimeout(refresh, document.querySelector("#expecting") ? 300 : 1000);
  }
  return refresh;
}
