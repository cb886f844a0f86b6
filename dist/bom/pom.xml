<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries would be pressed on whoever imports it. -->
  <groupId>dev.bowline</groupId>
  <artifactId>bowline-bom</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>
  <description>The versions of Bowline's libraries.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-config</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-persistence</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-membrane</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-model</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-actors</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-gpu</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-postgres</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-cluster</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-outbox</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-files</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-server</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.bowline</groupId>
        <artifactId>bowline-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <!-- So that `mvn spotless:apply` can pass through this module. -->
  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
