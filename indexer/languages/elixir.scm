(call
  target: (identifier) @_word (arguments . (alias) @name) (do_block) @body
  (#any-of? @_word "defmodule" "defprotocol")) @def.module
(call target: (identifier) @_word (arguments) @name (do_block) @body (#eq? @_word "defimpl")) @def.module
(call
  target: (identifier) @_word
  (arguments
    . [(identifier) @name
       (call target: (identifier) @name (arguments) @params)
       (binary_operator left: [(identifier) @name (call target: (identifier) @name (arguments) @params)] operator: "when")])
  (do_block)? @body
  (#any-of? @_word "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate")) @def.function
(call
  target: (identifier) @_word (arguments . (string) @name) (do_block) @body
  (#any-of? @_word "test" "describe")) @def.test
; The name of an attribute, and the function that a `@spec` describes, are not called.
(unary_operator
  operator: "@"
  operand: (call target: (identifier) @_head))
(unary_operator
  operator: "@"
  operand: (call (arguments (binary_operator
    left: [(call target: (identifier) @_head) (binary_operator left: (call target: (identifier) @_head))]
    operator: ["::" "when"]))))
((unary_operator operator: "@" operand: (call target: (identifier) @_word)) @decorator (#any-of? @_word "spec" "impl"))
(call target: (identifier) @decorator (#eq? @decorator "defp"))

(call target: [(identifier) @call (dot left: [(alias) (atom)] @receiver right: (identifier) @call)] (arguments) @args)
(call target: (dot left: (identifier) @receiver right: (identifier) @call) (arguments) @args)
(call
  target: (identifier) @_word
  (arguments . (call target: (identifier) @call (arguments) @args) . (keywords . (pair value: (alias) @receiver) .))
  (#eq? @_word "defdelegate"))
(binary_operator operator: "|>" right: (identifier) @call @args)
(call target: (dot left: (alias) @receiver right: (identifier) @call) .)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @call operator: "/"))

((call target: (identifier) @_word (#any-of? @_word "alias" "import" "use" "require")) @import)
