// A download leaves the page as it is, so what was said of the last attempt has to be taken away.

const form = document.querySelector("#export");

form.addEventListener("submit", () => {
  for (const errors of form.querySelectorAll(".errorlist")) errors.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
});
