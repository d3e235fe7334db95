// Builds a formula from the server's tree: [tag, attributes, ...children].

const MATHML = "http://www.w3.org/1998/Math/MathML";

export function formula([tag, attributes, ...children]) {
  const element = document.createElementNS(MATHML, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.map((child) => (typeof child === "string" ? child : formula(child))));
  return element;
}
