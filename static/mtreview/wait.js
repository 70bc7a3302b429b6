// Sends again a form that has to wait for its turn.

const form = document.querySelector("form[data-wait]");
const timer = setTimeout(() => form.requestSubmit(), form.dataset.wait * 1000);
form.addEventListener("submit", () => clearTimeout(timer));
