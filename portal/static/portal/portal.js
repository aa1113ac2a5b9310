// The little behaviour that htmx and Unfold don't give. Each piece is switched on by a data attribute.
"use strict";

document.addEventListener("click", async (event) => {
  const copy = event.target.closest("[data-copy]");
  if (copy) {
    const source = document.querySelector(copy.dataset.copy);
    window.getSelection().selectAllChildren(source);
    // Pages that are served without TLS from another machine have no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(source.textContent);
    else document.execCommand("copy");
    const label = copy.textContent;
    copy.textContent = copy.dataset.done;
    setTimeout(() => (copy.textContent = label), 1500);
  }
  const name = event.target.closest("[data-assigns] button");
  if (name) {
    const lines = document.querySelector(name.parentElement.dataset.assigns);
    lines.value = `${lines.value.trimEnd()}\n${name.textContent} `.trimStart();
    lines.focus();
  }
  const all = event.target.closest("[data-select-all]");
  if (all) all.form.querySelectorAll(`[name=${all.dataset.selectAll}]`).forEach((box) => (box.checked = all.checked));
});

document.addEventListener("change", (event) => {
  const field = event.target;
  if (field.matches("[data-reloads]")) {
    const typed = new URLSearchParams(new FormData(field.form));
    typed.delete("csrfmiddlewaretoken");
    location.search = typed;
  }
  if (field.matches("[data-submits]")) field.form.requestSubmit();
  if (field.matches("[data-shows]")) {
    for (const pane of field.form.querySelectorAll("[data-pane]")) pane.hidden = pane.dataset.pane !== field.value;
  }
});

// A slow answer shows as busy, and a second click sends nothing.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-once]")) return;
  if (form.ariaBusy) event.preventDefault();
  form.ariaBusy = "true";
});
window.addEventListener("pageshow", () => document.querySelectorAll("[data-once]").forEach((f) => (f.ariaBusy = null)));

// A page that follows changes says so when it has lost the server, and goes to sign-in when the session ends.
document.addEventListener("htmx:beforeSwap", (event) => {
  if (new URL(event.detail.xhr.responseURL).pathname === "/login/") {
    event.detail.shouldSwap = false;
    location.reload();
  }
});
document.addEventListener("htmx:afterRequest", (event) => {
  const banner = document.getElementById("offline");
  if (banner) banner.hidden = !event.detail.failed && event.detail.xhr.status !== 0;
});
