// Follows a run's log. It is only ever added to the page as text.
const KEPT_CHARACTERS = 1_000_000;
const TERMINAL_CODES = /\x1b\[[0-9;?]*[A-Za-z]/g;

function append(log, part) {
  const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
  if (part.text) log.append(part.text.replace(TERMINAL_CODES, ""));
  while (log.textContent.length > KEPT_CHARACTERS) {
    log.firstChild.remove();
    log.classList.add("cut");
  }
  if (atEnd) log.scrollTop = log.scrollHeight;
}

export async function followLog(log) {
  let next = null;
  for (;;) {
    const answer = await fetch(log.dataset.url + (next === null ? "" : `?offset=${next}`)).catch(() => null);
    const part = answer?.ok ? await answer.json() : null;
    if (part) {
      if (next === null) {
        log.replaceChildren();
        log.classList.toggle("cut", part.offset > 0);
      }
      append(log, part);
      log.classList.toggle("ended", part.ended);
      if (part.ended) return;
      // A job that writes faster than anyone reads is followed at its end.
      next = part.size - part.next > KEPT_CHARACTERS ? null : part.next;
    }
    const behind = part?.text && next !== null && part.next < part.size;
    await new Promise((done) => setTimeout(done, behind ? 50 : part && !document.hidden ? 500 : 3000));
  }
}
