(function_definition name: (_) @name body: (_) @body) @def.function
(program [(variable_assignment name: (variable_name) @name) (declaration_command (variable_assignment name: (variable_name) @name))] @def.variable)

(command name: (command_name (word) @call))
(command name: (_) @_run . argument: (word) @call (#any-of? @_run "trap" "run" "time"))

(command name: (_) @_load . argument: (_) @import (#any-of? @_load "source" "."))
