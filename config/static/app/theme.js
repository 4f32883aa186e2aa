// Loaded before the page is drawn, so that a chosen theme never flashes the other one.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";

document.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-switch-theme]")) return;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = system === "dark" ? "light" : "dark";
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === other ? "system" : other;
  localStorage.setItem("theme", dataset.theme);
});
