import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-shadow": "error",
      // The type checker knows the browser's globals and reports unknown names.
      "no-undef": "off",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
];
