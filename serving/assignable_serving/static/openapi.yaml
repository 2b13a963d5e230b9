# openapi.py adds the request schemas and the examples, which depend on the model being served.
openapi: 3.1.0
info:
  title: Assignable
  description: >-
    Tells whether a process is in control and, if not, since when, where, how and why.
    Rows count from 1. The examples are made by the model that is being served.
servers: [{url: "."}]
paths:
  /diagnose:
    post:
      operationId: diagnose
      summary: Judge a stretch of rows
      description: The answer is that of `assignable diagnose --json`.
      responses:
        "200": {description: The diagnosis, content: {application/json: {schema: {$ref: "#/components/schemas/Diagnosis"}}}}
        4XX: &refused {$ref: "#/components/responses/Refused"}
  /monitor:
    post:
      operationId: monitor
      summary: Judge the next rows of a stream
      description: Send each answer's `state` with the next rows. Any worker can answer, and a request can be repeated.
      responses:
        "200": {description: The scores of these rows, content: {application/json: {schema: {$ref: "#/components/schemas/Update"}}}}
        4XX: *refused
  /classify:
    post:
      operationId: classify
      summary: Name the pattern in each window
      responses:
        "200": {description: One entry a window, content: {application/json: {schema: {$ref: "#/components/schemas/Classes"}}}}
        4XX: *refused
  /report:
    post:
      operationId: report
      summary: Turn a file into a report
      requestBody:
        required: true
        description: A CSV, TSV, Excel, Parquet or JSON Lines file, as it is.
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200": {description: A self-contained page, content: {text/html: {schema: {type: string}}}}
        4XX: *refused
  /model:
    get:
      operationId: model
      summary: Describe the model being served
      responses:
        "200": {description: The model, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
        4XX: *refused
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      responses:
        "200": {description: The metrics of all workers, content: {text/plain: {schema: {type: string}}}}
        4XX: *refused
  /livez:
    get: {operationId: livez, summary: Whether the worker runs, security: [], responses: {"200": {description: It does}}}
  /readyz:
    get: {operationId: readyz, summary: Whether a model is loaded, security: [], responses: {"200": {description: One is}}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The value of ASSIGNABLE_TOKEN on the server.}
  responses:
    Refused:
      description: >-
        400: bad input. 401: no valid token. 403: not from this machine, and the service has no token.
        409: a state from another service's model. 413: the body is too large.
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string, description: The cause.}}}
  schemas:
    Finding:
      type: object
      required: [name, pattern, direction, size]
      properties:
        name: {type: string}
        pattern: {type: string}
        direction: {type: [string, "null"], examples: [up, down]}
        size: {type: [number, "null"], description: In standard deviations; per row for a trend.}
        end_row: {type: [integer, "null"], description: Null until the variable is back to normal.}
        view: {enum: [level, relation, surprise], description: What the size is of.}
        rate: {type: number, description: "Of a count only: for each unit inspected, during the fault."}
        baseline_rate: {type: number, description: Of a count only.}
        out_of_spec: {const: true, description: There only if it had values out of specification during the fault.}
        reaches_limit:
          type: object
          description: Of a lasting trend towards a specification limit. When its mean gets there, with a 95% range.
          required: [limit, after_row, rows, soonest, latest]
          properties:
            limit: {type: number}
            after_row: {type: integer}
            rows: {type: integer, description: "How many more rows, of the same group; 0 if it is there."}
            soonest: {type: integer}
            latest: {type: [integer, "null"], description: Null if it may never get there.}
            time: &date {type: [string, "null"]}
            soonest_time: *date
            latest_time: *date
    Incident:
      type: object
      required: [onset_row, alarm_row, end_row, pattern, confidence, likely_causes, variables]
      properties:
        onset_row: {type: integer}
        alarm_row: {type: integer}
        end_row: {type: [integer, "null"], description: Null while the incident lasts.}
        onset_time: {type: [string, "null"]}
        pattern: {type: string}
        severity: {enum: [weak, minor, major], description: "Weak is no more than chance gives, and is not in the verdict."}
        confidence: {type: number, minimum: 0, maximum: 1}
        likely_causes: &texts {type: array, items: {type: string}}
        variables: {type: array, items: {$ref: "#/components/schemas/Finding"}, description: Most responsible first.}
        group: {type: [string, "null"], description: Null if the model has no groups.}
    Diagnosis:
      type: object
      required: [rows, variables, arl0, in_control, verdict, leading, notes, incidents]
      properties:
        rows: {type: integer}
        variables: *texts
        arl0: {type: number}
        in_control: {type: boolean, description: Whether there is no incident other than weak ones.}
        verdict: {type: string}
        leading: {type: array, items: {type: integer}, description: "The alarm rows of the major and minor incidents, gravest first."}
        notes: *texts
        incidents: {type: array, items: {$ref: "#/components/schemas/Incident"}}
        out_of_spec_total: {type: integer, description: This and the next two are there only with specifications.}
        out_of_spec:
          type: array
          description: The first 1,000 values out of specification, by row.
          items:
            type: object
            required: [row, variable, value]
            properties: {row: {type: integer}, variable: {type: string}, value: {type: number}, group: {type: string}}
        specs:
          type: array
          description: The limits of each variable in each group, and how many values were checked, below and above.
          items: {type: object, required: [variable, lower, upper, target, group, values, below, above]}
        groups:
          type: array
          description: Those that these rows are of, if the model has groups.
          items:
            type: object
            required: [name, rows, in_control]
            properties:
              name: {type: string}
              rows: {type: integer}
              in_control: {type: [boolean, "null"], description: Null if it was not checked.}
              not_checked: {type: string, description: Why not.}
    Update:
      allOf:
        - {$ref: "#/components/schemas/Diagnosis"}
        - type: object
          required: [first_row, scores, limit, alarms, model, model_changed, state]
          properties:
            first_row: {type: integer, description: The number in the stream of the first of these rows.}
            scores: {type: array, items: {type: [number, "null"]}}
            limit: {type: [number, array], items: {type: [number, "null"]}, description: With groups there is one for each row.}
            alarms: {type: array, items: {type: boolean}}
            model: {type: string, description: The fingerprint of the model that answered.}
            model_changed: {type: boolean, description: True in the first answer after a promotion.}
            state: {type: string, description: To be sent back unchanged.}
    Classes:
      type: object
      required: [windows, model]
      properties:
        model: {type: string}
        windows:
          type: array
          items:
            type: object
            required: [pattern, variable, confidence]
            properties:
              pattern: {type: string}
              variable: {type: [string, "null"]}
              confidence: {type: number, minimum: 0, maximum: 1}
    Model:
      type: object
      required: [fingerprint, variables, arl0, loaded_at, problem]
      properties:
        fingerprint: {type: string}
        variables: *texts
        arl0: {type: number}
        loaded_at: {type: string, format: date-time}
        problem: {type: [string, "null"], description: Why a newer model file was not taken up.}
