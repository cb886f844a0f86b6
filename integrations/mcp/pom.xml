<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bowline</groupId>
    <artifactId>bowline-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>bowline-mcp</artifactId>
  <description>The controllers that give agents the tools of MCP servers, on the MCP Java SDK.</description>

  <dependencies>
    <dependency>
      <groupId>dev.bowline</groupId>
      <artifactId>bowline-membrane</artifactId>
    </dependency>
    <!-- The SDK's artifact "mcp" would bring a second Jackson, version 3. -->
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-json-jackson2</artifactId>
      <version>2.2.0</version>
    </dependency>
    <!-- The SDK asks for a release candidate of this. -->
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <version>3.9.0</version>
    </dependency>
    <dependency>
      <groupId>dev.bowline</groupId>
      <artifactId>bowline-actors</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- The SDK's HTTP servers are servlets. -->
    <dependency>
      <groupId>org.apache.tomcat.embed</groupId>
      <artifactId>tomcat-embed-core</artifactId>
      <version>11.0.29</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
