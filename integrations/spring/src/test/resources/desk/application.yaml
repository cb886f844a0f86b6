bowline.machines.shop:
  programme: classpath:desk/mcp.yaml
  settings:
    controllers.myMirror-listing.retries: 0
    mcp.unused: { command: [absent], env: {}, secret-env: [] }
    mcp.myMirror:
      command: ["${java.home}/bin/java", -cp, "${java.class.path}", dev.bowline.spring.Mirror, "a, b", "", 7]
      env:
        LOG_LEVEL: info
        npm_config_yes: true
        "[MODE]": upper
        "[mode]": lower
      # The build sets this variable.
      secret-env: [BOWLINE_DB_PASSWORD]
