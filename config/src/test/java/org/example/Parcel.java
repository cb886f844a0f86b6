package org.example;

/** An application's type, since installed Jackson modules leave Bowline's own packages alone. */
public record Parcel(int netWeight) {}
