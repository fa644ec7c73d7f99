; In `.route("/a", get(show).post(save))` the second argument is a group, and each method a route in it.
(call_expression
  function: (field_expression value: (_) @router field: (_) @_route) arguments: (arguments . (_) @prefix . (_) @group)
  (#eq? @_route "route"))
(call_expression
  function: [(identifier) @method (scoped_identifier name: (_) @method) (field_expression field: (_) @method)]
  arguments: (arguments . [(identifier) (scoped_identifier) (generic_function) (closure_expression) (block) (call_expression)] @handler .)
  (#any-of? @method "get" "post" "put" "patch" "delete" "options" "head" "any")) @perhaps

(call_expression
  function: (field_expression value: (_) @router field: (_) @_nest) arguments: (arguments . (_) @prefix . (_) @mount)
  (#any-of? @_nest "nest" "nest_service"))
(call_expression function: (field_expression value: (_) @router field: (_) @_merge) arguments: (arguments . (_) @mount) (#eq? @_merge "merge"))
