(call_expression
  function: (selector_expression operand: (_) @router field: (_) @method) arguments: (argument_list . (_) @path (_) @handler .)
  (#any-of? @method "GET" "POST" "PUT" "PATCH" "DELETE" "OPTIONS" "HEAD")) @route
(call_expression
  function: (selector_expression operand: (_) @router field: (_) @_any) arguments: (argument_list . (_) @path (_) @handler .)
  (#eq? @_any "Any")) @perhaps
(call_expression
  function: (selector_expression operand: (_) @router field: (_) @_handle)
  arguments: (argument_list . (_) @method . (_) @path (_) @handler .)
  (#any-of? @_handle "Handle" "Match")) @perhaps

(call_expression
  function: (selector_expression operand: (_) @router field: (_) @_group) arguments: (argument_list . (_) @prefix)
  (#eq? @_group "Group")) @group
