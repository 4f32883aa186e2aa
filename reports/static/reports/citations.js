// Shows a cited page or record over the report, so that the reader keeps their place.

document.addEventListener("click", async (event) => {
  const dialog = document.getElementById("citation");
  if (event.target === dialog) dialog.close(); // the backdrop
  const citation = event.target.closest("a.citation");
  if (!citation) return;
  event.preventDefault();
  const { href } = document.querySelector(`${citation.hash} a`);
  const cited = document.getElementById("cited");
  dialog.querySelector("h2").textContent = citation.title;
  dialog.querySelector("a").href = href;
  cited.replaceChildren();
  dialog.showModal();
  const source = await fetch(href).then((response) => response.text(), () => "");
  const part = new DOMParser().parseFromString(source, "text/html").querySelector("[data-cited]");
  if (dialog.querySelector("a").href === href) cited.replaceChildren(part ?? cited.dataset.gone);
});
