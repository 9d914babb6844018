// The cookie holds the token from here on, so it need not stay in the address bar.
if (location.search.includes("token=")) history.replaceState(null, "", location.pathname);

const DOUBLE_CLICK_MS = 600, LONGEST_WAIT_MS = 10000;
let lastClick = -Infinity, lastCount = 0;

// A double click acts once. By its second click another button may lie under the pointer, so that click is dropped.
addEventListener("click", event => {
  if (!event.target.closest("button, a, .tick, .q-checkbox, .q-item, .drop")) return;
  if (event.detail > 1 && event.timeStamp - lastClick < DOUBLE_CLICK_MS && event.detail !== lastCount) {
    event.stopPropagation();
    event.preventDefault();
  } else {
    [lastClick, lastCount] = [event.timeStamp, event.detail];  // a label passes its click on, with the same count
  }
}, true);

addEventListener("click", event => {
  const link = event.target.closest("a.download"), drop = event.target.closest(".drop");
  if (link) {
    event.preventDefault();
    fetchDownload(link);
  } else if (drop && !event.target.closest("input, .q-btn")) {
    drop.querySelector("input[type=file]").click();
  }
});

// A field that was changed a moment ago may change what a link gives, or whether there is one.
async function linkAfterSaves(link) {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  while (document.querySelector("[data-unanswered]") && performance.now() < deadline) {
    await new Promise(done => setTimeout(done, 20));
  }
  const links = [...document.querySelectorAll("a.download")];
  const found = link.isConnected ? link : links.find(each => each.textContent === link.textContent);
  if (!found) throw new Error("Your last change has put this result out of date.");
  return found;
}

// A plain link would fail with no message when the server refuses it.
async function fetchDownload(link) {
  if (link.classList.contains("busy")) return;
  link.classList.add("busy");
  try {
    const answer = await fetch((await linkAfterSaves(link)).href);
    if (!answer.ok) throw new Error(await answer.text());
    const name = decodeURIComponent(answer.headers.get("Content-Disposition").split("''")[1]);
    const address = URL.createObjectURL(await answer.blob());
    Object.assign(document.createElement("a"), { href: address, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(address), 60000);
  } catch (error) {
    const message = `Not downloaded. ${error.message}`;
    Quasar.Notify.create({ message, type: "negative", multiLine: true, timeout: 8000 });
  } finally {
    link.classList.remove("busy");
  }
}
