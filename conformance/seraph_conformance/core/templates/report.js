const filters = document.getElementById("filters");
const requirements = [...document.querySelectorAll(".requirement")];

function applyFilters() {
  const { outcome, level, words } = Object.fromEntries(new FormData(filters));
  const terms = words.toLowerCase().split(/\s+/);
  for (const requirement of requirements) {
    const text = requirement.querySelector("summary").textContent.toLowerCase();
    const matches =
      (!outcome || requirement.dataset.outcome === outcome) &&
      (!level || requirement.dataset.level === level) &&
      terms.every((term) => text.includes(term));
    requirement.hidden = !matches;
  }
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !group.querySelector(".requirement:not([hidden])");
  }
  document.getElementById("nothing").hidden = requirements.some((requirement) => !requirement.hidden);
}

function reveal(hash) {
  const requirement = requirements.find(({ id }) => `#${id}` === hash);
  if (!requirement) return;
  if (requirement.hidden) {
    filters.reset();
    applyFilters();
  }
  requirement.open = true;
}

filters.hidden = false;
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
for (const cell of document.querySelectorAll(".cell")) {
  cell.addEventListener("click", () => reveal(cell.hash));
}
reveal(location.hash);
