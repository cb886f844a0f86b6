import { h } from './dom.js';
import { icon } from './icons.js';

const TOASTS_MAX = 3;

export function iconButton(name, label, onclick) {
  return h('button.icon-button', { type: 'button', title: label, 'aria-label': label, onclick }, icon(name));
}

export function button(label, onclick, attributes = {}) {
  return h('button.button', { type: 'button', onclick, ...attributes }, label);
}

export function empty(name, title, ...more) {
  return h('div.empty', {}, h('span.empty-icon', {}, icon(name)), h('strong', {}, title), more);
}

export function loading(text) {
  return h('p.empty', {}, h('span.spinner'), text);
}

export function notice(text, tone = 'bad') {
  return h(`p.notice.${tone}`, { role: tone === 'bad' ? 'alert' : null }, icon('warning'), h('span', {}, text));
}

export function toast(text, tone = 'good') {
  const all = document.getElementById('toasts');
  const element = h(
    `div.toast.${tone}`,
    {},
    icon(tone === 'good' ? 'check' : 'warning'),
    h('span', {}, text),
    iconButton('close', 'Dismiss', () => element.remove()),
  );
  all.append(element);
  [...all.children].slice(0, -TOASTS_MAX).forEach((old) => old.remove());
  setTimeout(() => element.remove(), tone === 'good' ? 4000 : 10_000);
}

/** Wraps an action, so that its failure is told. */
export function reporting(action) {
  return async (...parameters) => {
    try {
      await action(...parameters);
    } catch (problem) {
      toast(problem.message, 'bad');
    }
  };
}

/** A form that is busy while it submits, and shows why if that fails. */
export function form(submit, ...children) {
  const problems = h('div');
  const element = h(
    'form.form',
    {
      async onsubmit(event) {
        event.preventDefault();
        if (element.ariaBusy === 'true') {
          return;
        }
        element.ariaBusy = 'true';
        problems.replaceChildren();
        try {
          await submit(event);
        } catch (problem) {
          problems.append(notice(problem.message));
        }
        element.ariaBusy = 'false';
      },
    },
    children.slice(0, -1),
    problems,
    children.at(-1),
  );
  return element;
}

export function labelled(label, control, hint) {
  return h('label.field', {}, h('span.label', {}, label), control, hint && h('span.hint', {}, hint));
}

/**
 * Opens a modal dialog. With an action, it closes once that succeeds; the promise says whether it did. An
 * `opposite` verb gets a second button, and the action is told which was chosen.
 */
export function dialog(title, content, { verb, opposite, action = () => {} } = {}) {
  const close = () => element.close();
  const element = h(
    'dialog',
    { 'aria-label': title },
    h('header', {}, h('h2', {}, title), iconButton('close', 'Close', close)),
    form(
      async ({ submitter }) => {
        await action(submitter?.value);
        element.close('done');
      },
      content instanceof Function ? content(close) : content,
      verb &&
        h(
          'footer',
          {},
          button('Back', close),
          opposite && h('button.button', { value: opposite }, opposite),
          h('button.button.primary', { value: verb }, verb),
        ),
    ),
  );
  document.body.append(element);
  element.showModal();
  element.querySelector('form :is(input:not([hidden]), textarea, select, .primary, button)')?.focus();
  return new Promise((resolve) =>
    element.addEventListener('close', () => {
      element.remove();
      resolve(element.returnValue === 'done');
    }),
  );
}
