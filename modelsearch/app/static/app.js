// Sends each control's action to the server, and keeps the user's place when a region is drawn again.
"use strict";

const upload = document.getElementById("upload");
const sending = document.getElementById("sending");
const queue = [];
const opened = new Map();
let waiting = false;
let place = null;
let largest = Infinity;

// One message at a time, and of a slider's many positions only the last.
function send(action, subject = "", values = {}) {
  if (action === "profile" && queue.at(-1)?.action === action) queue.pop();
  queue.push({ action, subject, values });
  flush();
}

function flush() {
  if (waiting || !queue.length) return;
  waiting = true;
  Shiny.setInputValue("action", queue.splice(0), { priority: "event" });
}

function valuesOf(element) {
  const values = Object.create(null);
  const off = element.type === "checkbox" && !element.checked;
  const entries = element.tagName === "FORM" ? new FormData(element) : [[element.name, off ? "" : element.value]];
  for (const [name, value] of entries) (values[name] ??= []).push(value);
  return { ...values };
}

function sendFrom(event, kind) {
  const element = event.target.closest(`[data-${kind}]`);
  if (element) send(element.dataset[kind], element.dataset.subject, kind === "click" ? {} : valuesOf(element));
}

Shiny.addCustomMessageHandler("tab", ({ name, limit }) => {
  history.replaceState(null, "", `?tab=${name}`);
  largest = limit;
});
Shiny.addCustomMessageHandler("heard", (_) => {
  waiting = false;
  sending.hidden = true;
  flush();
});
$(document).on("shiny:disconnected", () => (document.getElementById("stopped").hidden = false));

document.addEventListener("change", (event) => sendFrom(event, "change"));
document.addEventListener("submit", (event) => {
  event.preventDefault();
  sendFrom(event, "submit");
});
document.addEventListener("input", (event) => {
  const { twin } = event.target.dataset;
  for (const other of twin ? document.querySelectorAll(`[data-twin="${twin}"]`) : []) {
    if (other !== event.target) other.value = event.target.value;
  }
  sendFrom(event, "input");
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.dataset.copy) {
    navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  } else if ("upload" in button.dataset) {
    upload.value = "";
    upload.click();
  } else if (button.closest("[data-sortable] th")) {
    sortBy(button.closest("th"));
  }
  sendFrom(event, "click");
});

// Files: dropped anywhere, and refused here if they are too large to be worth sending.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  upload.files = event.dataTransfer.files;
  upload.dispatchEvent(new Event("change", { bubbles: true }));
});
document.addEventListener("change", (event) => {
  const file = event.target === upload && upload.files[0];
  if (!file) return;
  sending.hidden = file.size > largest;
  if (sending.hidden) {
    event.stopPropagation();
    send("oversize", file.name);
  }
}, true);

function sortBy(header) {
  const body = header.closest("table").tBodies[0];
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const text = (row) => row.cells[header.cellIndex].textContent;
  const number = (row) => parseFloat(text(row).replace(/[,<\s]/g, ""));
  const order = (a, b) => number(a) - number(b) || text(a).localeCompare(text(b), "en", { numeric: true });
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  body.append(...[...body.rows].sort((a, b) => sign * order(a, b)));
}

document.addEventListener("toggle", (event) => opened.set(event.target.id, event.target.open), true);
document.addEventListener("focusin", (event) => {
  if (event.target.tagName !== "MAIN") place = event.target;
});
new MutationObserver(() => {
  for (const details of document.querySelectorAll("details:not([open])")) details.open = !!opened.get(details.id);
  for (const header of document.querySelectorAll("[data-sortable] thead th:not(:empty, :has(button))")) {
    if (!["Model", "Parent"].includes(header.parentElement.cells[0].textContent)) continue;
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
  }
  if (place && !place.isConnected) {
    const again = document.getElementById(place.id);
    (again && !again.disabled ? again : document.querySelector("main")).focus({ preventScroll: true });
  }
}).observe(document.body, { childList: true, subtree: true });

function showAnswer() {
  const below = document.getElementById("answer")?.getBoundingClientRect().top - innerHeight / 2;
  if (below > 0) scrollBy({ top: below, behavior: "smooth" });
}

// A new step starts at its top, and an answer comes into sight.
$(document).on("shiny:value", (event) => {
  if (event.name === "steps") scrollTo(0, 0);
  if (event.name === "answer" && place?.isConnected && place.closest(".question")) setTimeout(showAnswer, 50);
});
