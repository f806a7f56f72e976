const form = document.querySelector("form");
const notes = [...document.querySelectorAll("article")];

function isWanted(mark, type, kind) {
  const rightType = !type || mark.dataset.gold === type || mark.dataset.predicted === type;
  const rightKind = kind === "error" ? !mark.classList.contains("correct") : !kind || mark.classList.contains(kind);
  return rightType && rightKind;
}

function filter() {
  const type = form.elements.type.value;
  const kind = form.elements.kind.value;
  const whole = form.elements.whole.checked;
  for (const note of notes) {
    let noteMatches = false;
    for (const row of note.querySelectorAll(".row")) {
      let rowMatches = !type && !kind;
      for (const mark of row.querySelectorAll("mark")) {
        const wanted = isWanted(mark, type, kind);
        mark.classList.toggle("faded", !wanted);
        rowMatches ||= wanted;
      }
      row.hidden = !rowMatches && !whole;
      noteMatches ||= rowMatches;
    }
    note.hidden = !noteMatches;
  }
  form.elements.shown.value = `${notes.filter((note) => !note.hidden).length} of ${notes.length} notes`;
}

form.addEventListener("change", () => {
  filter();
  document.getElementById("filter").scrollIntoView();
});
window.addEventListener("pageshow", filter); // the browser may have restored the form by then
