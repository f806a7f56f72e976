const find = (selector) => document.querySelector(selector);

async function tag(text) {
  const response = await fetch("highlight", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ text }),
  });
  if (response.status === 413) throw new Error("the note is too long");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

function row({ text, type, assertion, score, start, end, terms }) {
  const coded = (terms ?? []).map((term) => [term.name, ...term.codes].join(" ")).join("\n");
  const element = document.createElement("tr");
  for (const value of [text, type, assertion, score.toFixed(2), `${start}–${end}`, coded]) {
    element.insertCell().textContent = value;
  }
  return element;
}

function show({ html, entities }, status) {
  find("#highlighted").innerHTML = html; // escaped by the server
  find("tbody").replaceChildren();
  for (const entity of entities) find("tbody").append(row(entity));
  find("table").hidden = entities.length === 0;
  find("#status").textContent = status;
}

find("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  const nothing = { html: "", entities: [] };
  show(nothing, "Tagging…");
  find("button").disabled = true;
  try {
    const result = await tag(find("#note").value);
    show(result, `Entities found: ${result.entities.length}`);
  } catch (error) {
    show(nothing, `Not tagged: ${error.message}`);
  }
  find("button").disabled = false;
});
