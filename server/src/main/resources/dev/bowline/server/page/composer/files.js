import { get, path, send } from '../shell/api.js';
import { download, h } from '../shell/dom.js';
import { button, dialog, labelled, reporting, toast } from '../shell/widgets.js';

const BLANK = () => ({ version: 1, nodes: [] });
const DRAFT = 'draft';

/** Opens and saves graph files. Work that is not saved is kept in the browser, so a reload loses nothing. */
export class Files {
  #sheet;
  #opened;

  /** The name under which the open graph is on the server, if it is. */
  #savedAs = null;

  constructor(sheet, opened) {
    this.#sheet = sheet;
    this.#opened = opened;
    sheet.on('change', () => this.#keepDraft());
  }

  restoreDraft = reporting(async () => {
    const { name = null, graph = BLANK(), savedAs, ...rest } = JSON.parse(localStorage.getItem(DRAFT) ?? '{}');
    await this.#open(name, graph, { ...rest, savedAs });
  });

  clear = reporting(async () => (await this.#mayDiscard()) && this.#open(null, BLANK()));

  openExample = reporting(async (name) => {
    if (await this.#mayDiscard()) {
      const { graph, inputs } = await get(path(['composer', 'examples', name]));
      await this.#open(name, graph, { data: Object.entries(inputs) });
    }
  });

  #openSaved = reporting(
    async (name) =>
      (await this.#mayDiscard()) && this.#open(name, await get(path(['composer', 'graphs', name])), { savedAs: name }),
  );

  #openFile = reporting(async (file) => {
    const graph = await new Response(file).json().catch((problem) => {
      throw new Error(`${file.name} is not JSON: ${problem.message}`);
    });
    if (await this.#mayDiscard()) {
      await this.#open(file.name.replace(/\.json$/i, ''), graph);
    }
  });

  choose = reporting(async () => {
    const { examples, saved } = await get(path(['composer']));
    await dialog('Open a graph', (close) => {
      const closing = (open) => (choice) => {
        close();
        open(choice);
      };
      const group = (title, names, open) =>
        names.length > 0 && [
          h('h3.heading', {}, title),
          h(
            'div.choices',
            {},
            names.map((name) => button(name, () => closing(open)(name))),
          ),
        ];
      const chooser = h('input', {
        type: 'file',
        accept: '.json',
        hidden: true,
        onchange: () => closing(this.#openFile)(chooser.files[0]),
      });
      return [
        group('Saved', saved, this.#openSaved),
        group('Examples', examples, this.openExample),
        h('h3.heading', {}, 'On this computer'),
        h(
          'div.choices',
          {},
          button('Choose a file…', () => chooser.click()),
          chooser,
        ),
      ];
    });
  });

  save() {
    const name = h('input', {
      name: 'name',
      required: true,
      value: this.#sheet.name ?? '',
      autocomplete: 'off',
      pattern: String.raw`\w[\w \-]{0,79}`,
      title: 'Up to 80 ASCII letters, digits, spaces, hyphens and underscores',
    });
    let mayReplace = this.#savedAs;
    return dialog(
      'Save the graph',
      labelled('Name', name, 'It goes into the data folder, as a file that bowline graph run takes.'),
      {
        verb: 'Save',
        action: async () => {
          const [chosen, graph] = [name.value, structuredClone(this.#sheet.graph)];
          const headers = chosen === mayReplace ? {} : { 'If-None-Match': '*' };
          const { file, complete } = await send(path(['composer', 'graphs', chosen]), graph, {
            method: 'PUT',
            headers,
          }).catch((problem) => {
            if (problem.status === 412) {
              mayReplace = chosen;
              throw new Error(`There is already a graph named ${chosen}. Save again to replace it.`);
            }
            throw problem;
          });
          this.#savedAs = chosen;
          this.#sheet.markSaved(chosen, graph.nodes);
          toast(
            `Saved as ${file}${complete ? '' : '. It will not run until every node is wired and in order.'}`,
            complete ? 'good' : 'warn',
          );
        },
      },
    );
  }

  download() {
    download(
      `${this.#sheet.name ?? 'graph'}.json`,
      new Blob([JSON.stringify(this.#sheet.graph, null, 2), '\n'], { type: 'application/json' }),
    );
  }

  async #open(name, graph, options = {}) {
    await this.#sheet.open(name, graph, options);
    this.#savedAs = options.savedAs ?? null;
    this.#keepDraft();
    this.#opened();
  }

  #mayDiscard() {
    return (
      !this.#sheet.isEdited ||
      dialog('Discard your changes?', h('p', {}, 'This graph has changes that are not saved.'), { verb: 'Discard' })
    );
  }

  #keepDraft() {
    const { name, graph, data, isEdited } = this.#sheet;
    localStorage.setItem(
      DRAFT,
      JSON.stringify({ name, graph, data: [...data], edited: isEdited, savedAs: this.#savedAs }),
    );
  }
}
