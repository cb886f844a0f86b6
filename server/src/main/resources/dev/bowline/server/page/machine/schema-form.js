import { h } from '../shell/dom.js';
import { parseExactly } from '../shell/format.js';
import { labelled } from '../shell/widgets.js';

const NUMBER = String.raw`-?(0|[1-9]\d*)(\.\d+)?([eE][+\-]?\d+)?`;

function json(name, text) {
  try {
    return parseExactly(text);
  } catch (problem) {
    throw new Error(`${name} is not JSON: ${problem.message}`, { cause: problem });
  }
}

/** A control, and how to read it. An empty one reads as undefined. */
function control(name, schema, required) {
  const choices = schema.enum ?? (schema.type === 'boolean' ? [true, false] : null);
  if (choices) {
    const element = h(
      'select',
      { name, required },
      h('option', { value: '' }, 'Choose…'),
      choices.map((choice, i) =>
        h('option', { value: i }, typeof choice === 'string' ? choice : JSON.stringify(choice)),
      ),
    );
    return { element, read: () => choices[element.value] };
  } else if (['number', 'integer'].includes(schema.type)) {
    const element = h('input', {
      name,
      required,
      inputmode: 'decimal',
      pattern: ` *${NUMBER} *`,
      title: 'A number, such as 19.99',
      autocomplete: 'off',
    });
    return { element, read: () => (element.value ? json(name, element.value) : undefined) };
  } else if (schema.type === 'string') {
    const element = h('textarea', { name, required, rows: 1 });
    return { element, read: () => element.value || undefined };
  }
  const element = h('textarea.code', { name, required, rows: 2, spellcheck: 'false', placeholder: 'JSON' });
  return { element, read: () => (element.value.trim() ? json(name, element.value) : undefined) };
}

function field(name, schema, required) {
  const { element, read } = control(name, schema, required);
  return { name, read, element: labelled(required ? name : `${name} (optional)`, element, schema.description) };
}

/** Fields for a JSON Schema: one for each property of an object, or else one for the whole value. The server validates. */
export function schemaForm(schema, { name, example }) {
  if (!schema?.properties) {
    const single = field(name, schema ?? {}, true);
    single.element.querySelector('textarea')?.append(example ?? '');
    return single;
  }
  const fields = Object.entries(schema.properties).map(([property, part]) =>
    field(property, part, schema.required?.includes(property)),
  );
  return {
    element: h(
      'div.form',
      {},
      fields.map((one) => one.element),
    ),
    read: () => Object.fromEntries(fields.map((one) => [one.name, one.read()])),
  };
}
