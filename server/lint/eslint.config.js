import js from '@eslint/js';
import { importX } from 'eslint-plugin-import-x';
import globals from 'globals';

const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'createContextualFragment', 'html'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, d3: 'readonly', dagre: 'readonly' } },
    plugins: { 'import-x': importX },
    rules: {
      curly: 'error',
      eqeqeq: 'error',
      'import-x/no-cycle': 'error',
      'max-lines': ['error', 300],
      'no-console': 'error',
      'no-eval': 'error',
      'no-implied-eval': 'error',
      'no-new-func': 'error',
      'no-restricted-globals': ['error', 'event', 'name', 'status', 'length', 'close', 'open', 'top', 'parent'],
      'no-restricted-properties': [
        'error',
        ...MARKUP.map((property) => ({ property, message: "Users' text must stay text: use h() from dom.js." })),
      ],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
