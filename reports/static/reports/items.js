// Adds and removes rows of failed items. The server skips a row that is missing.

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-add-item], [data-remove-item]");
  if (!button) return;
  const { form } = button;
  form.toggleAttribute("data-edited", true);
  if (button.matches("[data-remove-item]")) {
    button.closest(".item").remove();
    form.querySelector("[data-add-item]").focus();
    return;
  }
  const rows = document.getElementById("items");
  const number = form.elements["items-TOTAL_FORMS"].value++;
  const blank = document.getElementById("blank-item").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll("__prefix__", number));
  rows.lastElementChild.querySelector("input").focus();
});
